"""How conditions are worded. STEP holds for 0 <= x <= 1, and fails for x > 3 and for x < 0."""
# ruff: noqa: E501

import pytest

STEP = r"\log(1+x) \ge \frac{x}{2}"

# «...» is a lemma, [[...]] its proof, and @ the display of STEP.
NOT_REFUTED = r"""
«Let $x > 0$ be sufficiently small. Then @.»
«Let $x > 0$. Then @ for $x$ small.»
«For all small $x > 0$, @.»
«For $x > 0$ near the origin, @.»
«For $x > 0$ not too large, @.»
«For moderate $x > 0$, @.»
«Let $x > 0$. Then @ provided that $x \le 1$.»
«Let $x > 0$. Then @, provided the step is stable.»
«Let $x > 0$. Then @ as long as $x$ stays below one.»
«Let $x > 0$. Then @ whenever $2x \le 1$.»
«Let $x > 0$. Then @ unless $x > 1$.»
«Let $x > 0$. Then @ except when $x > 1$.»
«Let $x > 0$. Then @ on $[0, 1]$.»
«Let $x > 0$. On the unit interval, @.»
«Let $x > 0$. In the subcritical phase, @.»
«Let $x > 0$. Below the threshold we have @.»
«Let $x > 0$. Then @. Here $x \le 1$.»
«Let $x > 0$. Then @. This holds only in the sparse case.»
«Let $x > 0$. Then @. The bound is valid up to the first crossing.»
«Let $x > 0$. Then @. We stress that $x$ has to be at most one for this.»
«Let $x > 0$ be at most one. Then @.»
«Let $x > 0$ be a probability. Then @.»
«Let $x > 0$ be admissible. Then @.»
«Let $x > 0$ be the smallest eigenvalue of $A$. Then @.»
«Let $x > 0$ be as in Lemma~\ref{elsewhere}. Then @.»
«Let $x > 0$ satisfy \eqref{elsewhere}. Then @.»
«Let $x > 0$ satisfy $f(x) \le 1$. Then @.»
«Let $x > 0$ satisfy \[ x^2 \le 1. \] Then @.»
«Let $x > 0$ and assume that the chain is reversible. Then @.»
«Let $x > 0$, with $x \le c$. Then @.»
«Let $x > 0$ with $x \ll 1$. Then @.»
«Let $x > 0$ with $x = o(1)$. Then @.»
«Let $x > 0$\footnote{We only need $x \le 1$.}. Then @.»
«Let $x > 0$ (and at most $1$). Then @.»
«Let $x > 0$. Under (A1), @.»
«Let $x > 0$. Under Assumption~\ref{elsewhere}, @.»
«Let $x > 0$. Under the hypotheses of the previous lemma, @.»
«Let $x > 0$. In the same setting, @.»
«Let $x > 0$. As $x \to 0$, @.»
«Let $x \le 1$. Then @.»
«There is $x_0 > 0$ such that for all $0 < x < x_0$, @.»
«For some $x > 0$, @.»
«There exists $x > 0$ such that @.»
«Let $x > 0$. Then either $x > 1$ or @.»
«Let $x > 0$. Then $x \le 2$ if and only if @.»
«Let $x > 0$. If @ then $x \le 3$.»
«Let $x > 0$. Suppose that @. Then $x \le 3$.»
«Let $x > 0$. Assume that we have @.»
«Let $x > 0$. \[ \log(1+x) \stackrel{x \le 1}{\ge} \frac{x}{2} \]»
«Let $x > 0$. \[ \log(1+x) \overset{?}{\ge} \frac{x}{2} \]»
«Let $x > 0$. \[ STEP, \qquad x \le 1. \]»
«Let $x > 0$. \[ STEP \quad (x \le 1). \]»
«Let $x > 0$. \[ STEP \quad \text{if $x \le 1$} \]»
«Let $x > 0$. \[ STEP \quad \text{for small } x \]»
«Let $x > 0$. \[ x \le 1 \implies STEP \]»
«Let $x > 0$. \begin{align} STEP && \text{since } x < 1 \end{align}»
«Let $x > 0$. \begin{equation} STEP \tag{as $x \le 1$} \end{equation}»
«Let $x > 0$. \begin{enumerate} \item If $x > 1$, all is well. \item If $x \le 1$, @. \end{enumerate}»
«Let $x > 0$ and suppose that \begin{itemize} \item $x \le 1$; \item $n \ge 2$. \end{itemize} Then @.»
«Let $x > 0$. All logarithms are to base 2. Then @.»
«Let $x > 0$.» [[We may assume that $x \le 1$. Then @.]]
«Let $x > 0$.» [[Without loss of generality the argument is below one. Then @.]]
«Let $x > 0$.» [[The case $x > 1$ is trivial. Now @.]]
«Let $x > 0$.» [[If $x > 1$ there is nothing to prove. Otherwise @.]]
«Let $x > 0$.» [[If $x > 1$, use Lemma 2. If not, @.]]
«Let $x > 0$.» [[For $x > 1$ the left side is negative, so we are left with the rest. There @.]]
«Let $x > 0$.» [[We first treat the light tail. We have @.]]
«Let $x > 0$.» [[\textbf{Case 1:} $x \le 1$. Then @.]]
«Let $x > 0$.» [[\paragraph{Small arguments.} We have @.]]
«Let $x > 0$.» [[Since $x \le 1$, @.]]
«Let $x > 0$.» [[Recall that $x$ is at most one. Hence @.]]
«Let $x > 0$.» [[We have @, where the inequality uses $x \le 1$.]]
«Let $x > 0$.» [[We have @. The last step uses the smallness of $x$.]]
«Let $x > 0$.» [[By \eqref{elsewhere}, \[ x \le 1. \] Hence @.]]
«Let $x > 0$.» [[Suppose the claim fails. Then @, a contradiction.]]
«Let $x > 0$.» [[If it were not so, we would get @.]]
«Let $x \in (0, 1)$.» [[Using $e^x \ge 1 + x$ for all $x \in \mathbb{R}$, we get @.]]
«For $x \in (0, 1)$, A holds. For all $x > 1$, B holds.» [[We start with A: @.]]
Throughout, $x \le 1$. «Let $x > 0$. Then @.»
Throughout this section we assume that the load is light. «Let $x > 0$. Then @.»
\begin{assumption} $x \le 1$. \end{assumption} «Let $x > 0$. Then @.»
\begin{assumption}\label{a} The load is light. \end{assumption} «Let $x > 0$. By Assumption~\ref{a}, @.»
\begin{conjecture} For all $x > 0$, @. \end{conjecture}
\begin{definition} We call $x > 0$ good when @. \end{definition}
We say that $x > 0$ is good if @.
Let $x > 0$. We look for the points at which @.
Let $x > 0$. The scheme is stable exactly when @.
Let $x > 0$. Stability means that @.
Let $x > 0$. Stability amounts to @.
Let $x > 0$. Consider the inequality @.
Let $x > 0$. Does @ hold?
Let $x > 0$. One might expect that @.
Let $x > 0$. The printed formula @ should read differently.
Smith claims that for all $x > 0$, @. This is not true.
For all $x > 0$, the book has @. However, the inequality fails at $x = 4$.
For all $x > 0$, \begin{equation}\label{e} STEP \end{equation} \section{Errata} Inequality \eqref{e} is wrong.
\iffalse For all $x > 0$, @. \fi \[ 1 < 2 \]
\begin{verbatim} For all $x > 0$, @. \end{verbatim} \[ 1 < 2 \]
«Let $x > 0$.» «We have @.»
Let $x > 0$. \section{Next} We have @.
«Let $x > 0$. On the unit interval, \[ x^2 \le x. \]» [[We have @.]]
«Let $x > 0$. The scheme is stable if and only if it is monotone.» [[Necessity: @.]]
«Let $Y$ be a coin and $x > 0$ its mean. Then @.»
We assume that $x \le 1$. «For all $x > 0$, @.»
We impose \begin{equation}\label{c} x \le 1. \end{equation} \section{B} «Let $x > 0$. By \eqref{c}, @.»
Suppose \begin{equation}\label{c} x^2 \le 1. \end{equation} \section{B} «Let $x > 0$. \[ \log(1+x) \stackrel{\eqref{c}}{\ge} x/2 \]»
Let $x > 0$. Maximise $x$ subject to \begin{align} x^2 &\le 9, \\ STEP. \end{align}
«\label{t} Let $0 < x < 1$.» «Let $x > 0$.» \section{Proof of Theorem~\ref{t}} [[We have @.]]
«Let $0 < x < 1$.» «Let $x > 0$.» \begin{proof}[Proof of the main theorem] @. \end{proof}
«Let $0 < x < 1$.» \begin{remark} Let $x > 0$. \end{remark} [[We have @.]]
«Let $x > 0$. Then @ in the high-temperature phase.»
«Let $x > 0$. Barring overflow, @.»
«Let $x > 0$. Then @ throughout the transient.»
«Let $x > 0$. The load is taken to be light. Then @.»
«Let $x > 0$ stem from a light load. Then @.»
«Let $x > 0$. After burn-in, @.»
«Let $x > 0$. Given enough data, @.»
«Let $x > 0$. With a conservative step size, @.»
«Let $x > 0$ be such that the series converges. Then @.»
«Let $x > 0$ lie in the basin of attraction. Then @.»
«Let $x > 0$ be a point of the stability region. Then @.»
«Let $x > 0$. Then @ (the ratio being less than one).»
«Let $x > 0$. Then @, since the ratio never exceeds one.»
«Let $x > 0$. Because failures outnumber successes, @.»
«Let $x > 0$. Restricting attention to short intervals, we get @.»
«Let $x > 0$ and let the queue be stable. Then @.»
«Let $x > 0$. Where the density is positive, @.»
«Let $x > 0$. Then @ until the process stops.»
«Let $x > 0$. Should the load be light, then @.»
«Let $x > 0$.» [[By the standing assumption, @.]]
«Let $x > 0$ denote the relative error of a backward stable method. Then @.»
«Let $x > 0$ be the share of voters who abstain. Then @.»
«Let $x > 0$ be the cosine of the angle. Then @.»
«Let $x > 0$ be the utilisation of an ergodic queue. Then @.»
«For every contraction factor $x > 0$, @.»
«For any subunitary $x > 0$ we have @.»
«Let $x > 0$. Our attention is confined to the first period. We have @.»
«Let $x > 0$. Then, the perturbation being mild, @.»
«Let $x > 0$. Then, away from the tail, @.»
«Let $x > 0$. Then @, at least locally.»
«Let $x > 0$. Then locally @.»
«Let $x > 0$. Initially, @.»
«Let $x > 0$. Then typically @.»
«Let $x > 0$. Then @ in the limit of weak coupling.»
«Let $x > 0$.» [[We split the half-line at one and begin with the left piece. We have @.]]
«Let $x > 0$.» [[By rescaling we can arrange for the argument to lie in the unit interval. Then @.]]
«Let $x > 0$.» [[Arguments beyond one were handled in the last lemma. Hence @.]]
«Let $x > 0$.» [[Only the bulk remains to be discussed. We get @.]]
«Let $x > 0$.» [[Replacing $x$ by its reciprocal if necessary, we get @.]]
«Let $x > 0$.» [[Shrinking $x$, we obtain @.]]
«Let $x > 0$.» [[The algorithm clips $x$ at one. Therefore @.]]
«Let $x > 0$.» [[Truncation keeps $x$ under control, and so @.]]
«Let $x > 0$.» [[Thanks to the clipping step, @.]]
«Let $x > 0$.» [[Up until the stopping time one has @.]]
«Let $x > 0$.» [[We distinguish two ranges. \emph{Moderate deviations.} Here @.]]
«Let $x > 0$.» [[We obtain @. (The argument never leaves the unit interval.)]]
«Let $x > 0$.» [[We obtain @. To get this we exploited that the argument is tiny.]]
«Let $x > 0$.» [[The while loop terminates as @.]]
Let $x > 0$. A step is accepted on passing the test @.
Let $x > 0$. The feasible set is cut out by @.
Let $x > 0$. Students often write @.
Let $x > 0$. Agents participate so far as @.
Let $x > 0$. Prove or disprove: @.
Let $x > 0$. Our goal is to locate the last point obeying @.
Let $x > 0$. The line search enforces @.
All quantities in this note live in the unit interval. «Let $x > 0$. Then @.»
Loads never exceed capacity, which is scaled to one. Let $x > 0$ be the load. Then @.
\section{The perturbative range} Let $x > 0$. Within it, the expansion gives us @.
\begin{lemma}[Small arguments] Let $x > 0$. Then @. \end{lemma}
«Let $x > 0$ be the duty cycle. Then @.»
«Let $x > 0$ be the sine of the phase lag. Then @.»
«Let $x > 0$ be a step size that passes the Armijo test. Then @.»
«Let $x > 0$. Then @ up to the first zero of the difference.»
«Let $x > 0$. Then, to begin with, the iterates are projected onto the unit ball, and @.»
«Let $x > 0$.» [[We work on the first of the two intervals. There we have @.]]
«Let $x > 0$.» [[It is enough to look at the left part of the curve. We find @.]]
«Let $x > 0$.» [[By homogeneity we normalise the total to one. Thus @.]]
«Let $x > 0$.» [[We reduce to the situation of the previous lemma. Then @.]]
«Let $x > 0$.» [[The claim is known beyond the crossing point. Before it, @.]]
«Let $x > 0$.» [[The function is bounded by one on the part that matters to us. So @.]]
«Let $x > 0$.» [[Discarding the outliers leaves us with @.]]
«Let $x > 0$.» [[Conditionally on the good event, @.]]
«Let $x > 0$.» [[We argue indirectly and start from the reverse of the claim, namely @.]]
«Let $x > 0$.» [[We get @. Naturally, a bound on $x$ is implicit here.]]
Let $x > 0$. The stopping rule is @.
Let $x > 0$. The firm enters the market in the event that @.
Let $x > 0$. A first attempt at a bound is @. It breaks down quickly.
Let $x > 0$. Physicists like the rule of thumb @.
Let $x > 0$. We tune the gain to achieve @.
«Let $x > 0$ be the efficiency of the engine. Then @.»
«Let $x > 0$. Then, for practical purposes, @.»
«Let $x > 0$. Suppose the sample outgrows the dimension. Then @.»
«Let $x > 0$. If in addition the noise is dominated by the signal, then @.»
«Let $x > 0$.» [[We deal with the head of the distribution now and with its tail afterwards. We have @.]]
«Let $x > 0$.» [[Nothing is lost by capping $x$. Then @.]]
«Let $x > 0$.» [[Inside the radius of convergence the series gives @.]]
«Let $x > 0$.» [[To the left of the maximum, @.]]
«Let $x > 0$.» [[Were the lemma to break, we would have @.]]
«Let $x > 0$.» [[The constraint on the budget forces the load down. Consequently @.]]
Let $x > 0$. Equilibrium prevails at @.
Let $x > 0$. The designer picks the gain according to @.
Let $x > 0$. The region of interest is described by @.
Let $x > 0$. In a first draft we had written @.
«Let $x > 0$ be the occupancy of the buffer. Then @.»
«Let $x > 0$. Provided rounding can be ignored, @.»
«Let $x > 0$, and let the graph be sparser than a tree. Then @.»
«Let $x > 0$. If the coin favours tails, then @.»
«Let $x > 0$. For short horizons, @.»
«Let $x > 0$. Then @ on the support of the prior.»
«Let $x > 0$. Then @ wherever the series converges.»
«Let $x > 0$. Then @, the step being suitably tuned.»
«Let $x > 0$.» [[The estimate is only at issue around the origin, where @.]]
«Let $x > 0$.» [[We postpone the unbounded part of the integral. For the rest, @.]]
«Let $x > 0$.» [[After dividing by the largest entry, @.]]
«Let $x > 0$.» [[If the first term dominates the second, then @.]]
«Let $x > 0$.» [[In the first alternative we have @.]]
«Let $x > 0$.» [[Our choice of $x$ guarantees @.]]
«Let $x > 0$.» [[Imagine that @. We will see that this cannot be.]]
Let $x > 0$. Break-even occurs at @.
Let $x > 0$. We accept the proposal in case @.
Let $x > 0$. A referee suggested @, but a plot rules it out.
Let $x > 0$. The admissible gains are those with @.
Let $x > 0$. For stability one asks that @.
"""

REFUTED = r"""
«Let $x > 0$. Then @.»
«For every $x \ge 0$, @.»
«For any positive real number $x$ we have @.»
«If $x$ is positive, then @.»
«Suppose that $x > 0$. Then @.»
«Assume $x \in \mathbb{R}_{+}$. Then @.»
«Let $x \in (0, \infty)$ be the signal-to-noise ratio. Then @.»
«Given a step size $x > 0$, it holds that @.»
«Fix $x > 0$. The following inequality holds: @.»
«We have @ for all $x > 0$.»
«The inequality @ holds for all $x > 0$.»
«The bound @ holds whenever $x \ge 0$.»
«Every $x > 0$ satisfies @.»
«\[ STEP, \qquad x > 0. \]»
«\[ STEP \quad (0 < x < 10). \]»
«\[ \forall x > 0, \quad STEP \]»
«\[ STEP \quad \text{for all $x \in [0, 5]$.} \]»
«For $x > 0$, @ with equality if and only if $x = 0$.»
«For all $x > 0$, we have $STEP$.»
«Let $x > 0$. Then $STEP$.»
«Let $n \ge 1$ be an integer and let $x > 0$. Then @.»
«Let $x, y > 0$ and let $y$ be small. Then @.»
«For $0 \le x \le 1$, \[ x^2 \le x. \] For all $x \ge 0$, @.»
«For $x \le 0$, \[ x \le x^2, \] and for $x > 0$, @.»
«Let $x > 0$.» [[By concavity, @, which proves the claim.]]
«Let $x > 0$.» [[It suffices to show that @.]]
«Let $x > 0$.» [[We use a first-order Taylor expansion. It is not hard to see that @.]]
«Let $x > 0$.» [[Both sides vanish at $x = 0$. Comparing derivatives gives @.]]
«Let $x > 0$.» [[Since $e^u \ge 1 + u$ for all real $u$, we get @.]]
«Let $x > 0$.» [[For the lower bound, we apply Jensen's inequality to obtain @.]]
«Let $x > 0$.» [[Integrating by parts and rearranging, we find @, as required.]]
«Let $x > 0$.» [[If $x \le 1$, \[ x^2 \le x. \] If $x > 1$, then @.]]
«Let $x > 0$.» [[We have @, where we used the concavity of the logarithm.]]
«Let $x > 0$.» [[Taking logarithms and using Lemma~\ref{elsewhere} yields @.]]
«Let $x > 0$.» [[We obtain @. This bound is sharp for small $x$.]]
«Let $x > 0$.» [[We obtain @. Solving for $y$ completes the proof.]]
«\label{l} Let $x > 0$.» «Let $x < 1$.» \begin{proof}[Proof of Lemma~\ref{l}] @. \end{proof}
«\label{l} Let $x > 0$.» «Under the assumptions of Lemma~\ref{l}, @.»
We assume that the data are independent. «Let $x > 0$. Then @.»
The next bound is useful when the noise is small. «Let $x > 0$. Then @.»
A naive approach would give a wrong constant. «Let $x > 0$. Then @.»
Throughout, $\log$ denotes the natural logarithm. «Let $x > 0$. Then @.»
Throughout this section, $x \le 1$. \section{Next} «Let $x > 0$. Then @.»
Throughout, $x$ is a positive real number. \section{Next} «We have @.»
«Let $x > 0$.» [[After simplification, and with the help of Lemma 2, we obtain @.]]
«Let $x > 0$.» [[Since the logarithm is concave, @.]]
«Let $x > 0$.» [[We need the following elementary estimate: @.]]
«Let $x > 0$.» [[By symmetry and a change of variables, @.]]
«Let $x > 0$.» [[Let us now turn to the second term. Equivalently, @.]]
«Let $x > 0$.» [[With this notation, the left-hand side becomes @.]]
«Let $x > 0$.» [[Let us expand the square and collect terms: @.]]
«Let $x > 0$.» [[Writing out the definition and dropping a negative term, @.]]
«Let $x > 0$.» [[Taking expectations on both sides and letting the terms cancel, we arrive at @.]]
«Let $x > 0$ be the failure rate of the device. Then, in particular, @.»
«Let $x > 0$. The following bounds hold. More precisely, @, and the constant is optimal.»
\textbf{Lemma 2.} Let $x > 0$. Then @.
«For all real $x \ge 0$, the logarithm satisfies @.»
«Let $x$ be a positive real number. Then the following estimate holds: @.»
«If $x > 0$, then one has the lower bound @.»
\begin{lemma}[Logarithmic bound] Suppose $x \in [0, 10]$. Then @. \end{lemma}
«Let $x > 0$ be the step size. Then the increment obeys @.»
«Let $x > 0$.» [[The function $\log$ is concave, so its graph lies above every chord. Therefore @.]]
«Let $x > 0$.» [[Applying the mean value theorem to the logarithm, we deduce that @. This completes the proof.]]
«Let $x > 0$.» [[We proceed in two steps. First, a direct computation shows that @.]]
«Let $x > 0$.» [[Combining the two previous displays with the Cauchy--Schwarz inequality, we conclude that @.]]
«Let $x > 0$.» [[The proof is elementary. Expanding the logarithm in a power series and comparing coefficients term by term gives @.]]
«Let $x > 0$.» [[Differentiating with respect to $x$ and integrating back, we see that @, and the lemma follows.]]
«Let $x > 0$.» [[It remains to bound the logarithm from below. To this end, note that @.]]
«Let $x > 0$.» [[By Bernoulli's inequality and the monotonicity of the exponential function, @. Summing over all rounds finishes the argument.]]
«Let $x > 0$.» [[The key observation is that @, which is immediate from Taylor's theorem.]]
«Let $x > 0$.» [[We follow the classical argument of Hoeffding~\cite{h}. A short calculation reveals that @.]]
«Let $x > 0$.» [[Multiplying both sides by two and simplifying, we end up with @.]]
We now turn to the analysis of the algorithm. The following elementary fact will be used repeatedly. «For any $x > 0$, @.»
Gradient methods are the workhorse of machine learning, and their behaviour on badly scaled problems is poorly understood. «Let $x \ge 0$. Then @.» The lemma is illustrated in Figure 2.
Recall that for every $x > 0$ we have the well-known inequality @.
Our starting point is the elementary inequality @, valid for all $x \ge 0$.
Let $x > 0$. A standard convexity argument then shows that @. We use this in the next section.
The entropy of a source measures its uncertainty. For $x > 0$, calculus gives @.
\begin{example} Take $x \in (0, 8)$. Then a routine calculation gives @. \end{example}
«Let $x > 0$ and $n \ge 1$. Then the regret of the algorithm is controlled by means of @.» [[See the appendix.]]
«Let $x > 0$ be the arrival rate of customers. Then the mean waiting time satisfies @.»
«For each noise level $x > 0$, the capacity of the channel is bounded as follows: @.»
«Let $x > 0$.» [[Our strategy is to compare both sides with a quadratic. The left-hand side is concave and vanishes at the origin. A second-order Taylor expansion with Lagrange remainder therefore yields @.]]
«Let $x > 0$.» [[We bound each of the three terms separately. For the first one, Young's inequality implies @. The other two are handled in the same way.]]
«Let $x > 0$.» [[The argument is by now standard, but we include it for the reader's convenience. Straightforward algebra shows @.]]
«Let $x > 0$.» [[Plugging this back into the recursion and unrolling it, we arrive at @, which is what we wanted.]]
«Let $x > 0$.» [[We tackle the lower bound first. Appealing to the tangent line trick, one finds @.]]
«Let $x > 0$.» [[Conditioning on the first jump and using the Markov property, we get @.]]
The next lemma quantifies how fast the potential grows. «Assume $x \ge 0$. Then @. In other words, the potential grows linearly.»
Let $x > 0$ denote the time step. The explicit Euler scheme amplifies errors by a known factor. Taking logarithms, we obtain @.
As a warm-up, we sharpen a textbook estimate. For all $x \in [0, 6]$, elementary calculus tells us that @.
«Let $x > 0$ be the regularisation parameter. Then the bias of the ridge estimator obeys @.»
«Fix a learning rate $x > 0$. Then, for every round, the potential satisfies @.»
«Let $x > 0$.» [[We peel off the leading term and absorb the rest into the constant. What remains is @.]]
«Let $x > 0$.» [[Both sides are smooth, and they coincide at the origin. Hence it is enough to compare their derivatives. An easy computation shows that @.]]
«Let $x > 0$.» [[By the tower property and Fubini's theorem, @. Rearranging gives the result.]]
«Let $x > 0$.» [[The heart of the matter is the following pointwise estimate: @.]]
«Let $x > 0$.» [[We mimic the proof of Lemma 3, keeping track of the constants. Since the exponential is convex, we have @.]]
«Let $x > 0$.» [[Summing the geometric series and bounding the result crudely, we obtain @.]]
«Let $x > 0$.» [[Putting everything together, @, as desired.]]
«Let $x > 0$.» [[We use induction on the number of terms. The inductive hypothesis and the triangle inequality give @.]]
«Let $x > 0$.» [[Next we control the variance. Owing to the independence of the coordinates, it equals a sum, whence @.]]
«Let $x > 0$.» [[Invoking Stirling's formula in its non-asymptotic form, one readily checks that @.]]
Queues with impatient customers have been studied by many authors. For any $x > 0$, one easily verifies that @.
Let $x > 0$. Integrating the previous inequality from $0$ to $x$ produces @. This will be crucial later on.
«Let $x > 0$ be the mean number of arrivals. Then the blocking exponent is at least a half of it: @.»
«Suppose $x > 0$. Then the Kullback--Leibler divergence admits the lower bound @.»
«For $x \ge 0$ the following two-sided estimate is valid: @.»
«Let $x > 0$.» [[We compute the moment generating function directly. Completing the square in the exponent gives @.]]
«Let $x > 0$.» [[A union bound over all pairs of vertices, followed by Chebyshev's inequality, yields @. The theorem follows by optimising.]]
«Let $x > 0$.» [[Since the summands are nonnegative, we may enlarge the sum. Thus @.]]
«Let $x > 0$.» [[By the AM--GM inequality applied to the two factors, @, and taking square roots proves the claim.]]
«Let $x > 0$.» [[The idea goes back to Bernstein. We expand the exponential and compare with a geometric series, obtaining @.]]
«Let $x > 0$.» [[Substituting the definition of the step and collecting like terms, we are led to @.]]
«Let $x > 0$.» [[Observe first that @; this is a consequence of concavity. The rest is bookkeeping.]]
We record a numerical fact for later use. For every $x > 0$, @. It is tight at the origin.
Let $x > 0$ be the signal strength. Shannon's formula and a convexity argument lead to @.
«For all $x > 0$ the regret satisfies @.»
For $x > 0$ Taylor's theorem gives @.
"""


def build_manuscript(case):
    for short, full in {
        "«": r"\begin{lemma}", "»": r"\end{lemma}", "[[": r"\begin{proof}", "]]": r"\end{proof}",
        "@": r"\[ STEP \]", "STEP": STEP,
    }.items():  # fmt: skip
        case = case.replace(short, full)
    return case


@pytest.mark.parametrize("case", NOT_REFUTED.strip().splitlines())
def test_restricted_step_is_not_refuted(case, scan_text):
    assert not scan_text(build_manuscript(case)).select_steps("refuted")


@pytest.mark.parametrize("case", REFUTED.strip().splitlines())
def test_unrestricted_step_is_refuted(case, scan_text):
    refuted = scan_text(build_manuscript(case)).select_steps("refuted")
    assert [step.statement for step in refuted] == ["log(1 + x) >= x/2"]
