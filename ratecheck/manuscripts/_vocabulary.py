"""The allowlist: words that cannot narrow a range or withdraw a claim. Inflections are implied."""

FUNCTION_WORDS = """
a about above according accordingly across actually after again against al all along already also
altogether an analogously and another any are as at back be been before being below besides between
both briefly by can carefully cf clearly componentwise concerning concretely consequently conversely
coordinatewise directly do does done down due each earlier easily eg entrywise eq eqs equivalently
et etc even every everything evidently exactly explicitly finally finitely first firstly for former
four fourth from further furthermore had has have hence here how however identically ie immediately
in indeed inductively into is it its itself just last lastly later latter likewise many may
meanwhile merely monotonically more moreover much namely naturally next notably now obviously of off
on one onto other our out over owing own plainly pointwise preceding precisely previous qed quickly
readily really recursively regarding repeatedly resp respectively same second secondly separately
several shall similarly simply so some specifically still subsequent successively such termwise
thanks that the their them then there thereby therefore these they third this those three through
throughout thus to together too trivially twice two uniformly up upon us very via was way we well
were what when whence where which whole whose why will with yet
"""

VERBS = """
abbreviate absorb adapt add address admit adopt agree aim allow analyse analyze announce appeal
appear apply argue arise arrive assert attain average base became become began begin borrow bound
bring calculate call cancel capture carry chain change check cite claim clear close coincide collect
combine come compare complete compute conclude confirm connect consist construct contain continue
control converge convert count couple decay decompose decrease deduce define denote depend derive
describe desire diagonalise diagonalize differentiate discard discuss divide drop emphasise
emphasize employ end enjoy equal establish estimate evaluate examine exchange exist expand expect
explain exploit exponentiate express extend factor factorise factorize finalise find finish follow
found gather gave generalise generalize generate get give given go got govern group grow held help
highlight hold identify illustrate imply improve include increase indicate infer insert integrate
interchange interpret introduce invert investigate invoke involve iterate know known lead learn led
let lie link look lower-bound made majorise majorize make match maximise maximize mean measure
mention mimic minimise minimize move multiply note notice obey observe obtain occur omit optimise
optimize peel perform play plug possess present proceed produce promise prove proven provide pull
put quantify quote raise reach read rearrange reason recall recognise recognize record recover
reduce refer refine reformulate relate rely remain remark remember remind reorder repeat represent
rest restate return reveal rewrite rewritten satisfy saw say see seen serve sharpen show shown
simplify specify square start state strengthen stress study substitute subtract suffice sum
summarise summarize supply swap tackle take taken telescope tell tend took transform translate turn
unfold unroll upper-bound use vanish verify view want work write written wrote yield
"""

PROOF_NOUNS = """
algebra analysis appendix application approach approximation arithmetic assertion bound calculation
calculus chain chapter claim combination comparison computation conclusion consequence construction
corollary decomposition definition denominator derivative detail differentiation direction display
equality equation error estimate example exercise expansion expectation expression fact factor
figure formula goal hypothesis idea identity induction inequality ingredient inspection integral
integrand integration key law lemma line manipulation method notation numerator observation outline
paper principle product proof property proposition purpose reader rearrangement recurrence recursion
relation remainder representation result section series side simplification sketch statement step
strategy substitution sum summand summation table technique term theorem tool transformation trick
"""
"""What a sentence about the proof itself, and not about a variable, talks of."""

NOUNS = """
addition algorithm assumption bernoulli bracket cauchy-schwarz chebyshev chernoff chord completeness
concavity conditioning constant continuity contrast convenience convergence convexity coordinate
covariance curve degree density determinant difference distribution eigenvalue eigenvector endpoint
entropy entry error expectation exponential form fubini function future general gradient graph hand
hoeffding homogeneity independence index indices infimum invariance inverse jensen left left-hand
light limit linearity log logarithm map markov mass matrices matrix maximum minimum moment
monotonicity norm number order origin orthogonality parenthesis part particular polynomial
positivity probability quadratic quantity quotient reduction reference refinement right right-hand
root rule scheme sense sequence sign simplicity stirling summary supremum symmetry tail
tangent taylor time total trace triangle union value variable variance vector view weight word young
"""

ADJECTIVES = """
absolute algebraic analogous analytic basic best binomial brief central classical closed concave
continuous convenient converse convex corresponding crucial decreasing differentiable direct easy
elementary evident exact explicit familiar final finite fundamental geometric harmonic identical iid
immediate important increasing independent inductive linear little logarithmic lower main monotone
new non-decreasing non-increasing nondecreasing nonincreasing obvious one-sided opposite partial
possible precise quick random real reverse routine sharp similar simple smooth spectral standard
straightforward strictly tight trivial true two-sided upper useful usual valid well-known
"""

QUANTITIES = """
accuracy amplitude area argument bandwidth bound budget capacity coefficient constant cost count
degree delay depth deviation diameter dimension distance duration energy exponent factor frequency
gain gap height horizon hyperparameter index integer intensity iteration length level magnitude
margin mass matrix mean modulus moment multiplier number offset order parameter penalty period point
power precision pressure price quantity radius rate ratio real regulariser regularizer round
roundoff sample scalar scale shape shift size snr spacing speed step stepsize strength temperature
threshold time tolerance value variable variance vector velocity volume width
"""
"""Nouns that name a variable without bounding it, unlike "share" or "cosine"."""

QUANTITY_MODIFIERS = """
arrival condition convexity failure hidden input learning lipschitz location noise observation
output penalty regularisation regularization signal signal-to-noise smoothing smoothness strong
tuning
"""
"""Words that leave a quantity unbounded, unlike "significance" in "significance level"."""
