"""Hypotheses that lie outside a step's scope. The cases are model-labelled."""
# ruff: noqa: E501

from fractions import Fraction

import pytest

# «...» is a lemma, [[...]] its proof, and ¶ a blank line. A case that starts with # is Markdown.
ABBREVIATIONS = {
    "«": r"\begin{lemma}",
    "»": r"\end{lemma}",
    "[[": r"\begin{proof}",
    "]]": r"\end{proof}",
    " ¶ ": "\n\n",
    "@n": r"$$ n^2 \ge 2n + 1 $$",  # True for n >= 3.
    "@a": r"$$ a^2 \le ab $$",  # True for 0 < a <= b.
    "@p": r"$$ p^2 + q^2 \le 1 $$",  # True for p + q = 1.
    "@w": r"$$ \sum_{i=1}^n w_i^2 \le 1 $$",  # True for a probability vector.
    "@": r"$$ \log(1+x) \ge \frac{x}{2} $$",  # True for 0 <= x <= 1.
}

RESTRICTED = r"""
Throughout this section, $x$ is in $(0,1)$. «Let $x > 0$. Then @.»
We always assume $n \ge 3$. «For every integer $n \ge 1$, @n.»
Let $x \in (0, 1)$. «Let $x > 0$. Then @.»
Fix $x \in (0, 1)$ once and for all. ¶ «For $x > 0$, @.»
Here and below, $x \le 1$. ¶ «Let $x > 0$. Then @.»
In all that follows $x$ denotes a number in $(0,1)$. \section{Bounds} «Let $x > 0$. Then @.»
\section{Model} The sample size satisfies $n \ge 3$. \section{Results} «Let $n$ be a positive integer. Then @n.»
\section{Model} We observe $n \ge 3$ independent pairs. \section{Results} «For all $n \in \mathbb{N}$, @n.»
\section{Model} The level $x$ is a probability. \section{Results} «Let $x > 0$. Then @.»
\section{Model} Let $x$ denote the fraction of censored observations. \section{Results} «If $x > 0$, then @.»
\section{Notation} The letter $x$ is reserved for numbers in the unit interval. \section{Results} «Let $x > 0$. Then @.»
\section{Model} We are interested in the sparse regime $x \le 1$. \section{Results} «Let $x > 0$. Then @.»
\section{Model} We only consider $x \le 1$. \section{Results} «Let $x > 0$. Then @.»
\section{Model} We assume that $x \le 1$. ¶ More text. \section{Results} «Let $x > 0$. Then @.»
\section{Model} Suppose that $a \le b$. \section{Results} «Let $a, b > 0$. Then @a.»
\section{Model} Label the groups so that $a \le b$. \section{Results} «Let $a, b > 0$. Then @a.»
\section{Model} The rates $a$ and $b$ are listed in increasing order. \section{Results} «Let $a, b > 0$. Then @a.»
\section{Model} The rates are listed in increasing order. \section{Results} «Let $a, b > 0$ be the rates. Then @a.»
\section{Model} Write $q = 1 - p$. \section{Results} «Let $p, q > 0$. Then @p.»
\section{Model} The class proportions $p$ and $q$ sum to one. \section{Results} «Let $p, q > 0$. Then @p.»
\section{Model} The weights satisfy \[ p + q = 1. \] \section{Results} «Let $p, q > 0$. Then @p.»
\section{Model} The parameter space is \[ \Theta = \{ x : 0 < x \le 1 \}. \] \section{Results} «Let $x > 0$. Then @.»
\section{Model} The tuning parameter obeys \[ 0 < x \le 1. \] \section{Results} «Let $x > 0$. Then @.»
\section{Model} Let $w$ be a probability vector. \section{Results} «Let $w \in \mathbb{R}^n$. Then @w.»
\section{Model} All weight vectors are normalised. \section{Results} «Let $w \in \mathbb{R}^n$. Then @w.»
\section{Model} Let $Y \sim \mathrm{Bernoulli}(x)$. \section{Results} «Let $x > 0$. Then @.»
\section{Model} Set $x = k/n$, where $1 \le k \le n$. \section{Results} «Let $x > 0$. Then @.»
\section{Model} To avoid trivialities, there are at least three observations. \section{Results} «Let $n \ge 1$. Then @n.»
\section{Model} All our results concern large samples. \section{Results} «Let $n \ge 1$. Then @n.»
All inequalities below are meant for sufficiently large $n$. \section{Results} «Let $n \ge 1$. Then @n.»
We tacitly take the sample size to be large. ¶ «Let $n \ge 1$. Then @n.»
We assume that the sample is large enough. ¶ «Let $n \ge 1$. Then @n.»
Without loss of generality, $a \le b$. ¶ «Let $a, b > 0$. Then @a.»
Without loss of generality the first rate is the smaller one. ¶ «Let $a, b > 0$. Then @a.»
By symmetry we may take $a \le b$. \subsection{Bounds} «Let $a, b > 0$. Then @a.»
Unless otherwise stated, $x < 1$. \section{Bounds} «Let $x > 0$. Then @.»
For the rest of the paper, $x < 1$. \section{Bounds} «Let $x > 0$. Then @.»
In this section and the next, $x < 1$. \section{Bounds} «Let $x > 0$. Then @.»
Throughout Sections 2 and 3, $x < 1$. \section{Bounds} «Let $x > 0$. Then @.»
As explained in the previous section, we assume throughout that $x < 1$. \section{Bounds} «Let $x > 0$. Then @.»
The next two lemmas concern the case $x \le 1$. «Let $x > 0$. Then \[ x \le 2x. \]» «Let $x > 0$. Then @.»
The following lemma applies when $x$ is small. «Let $x > 0$. Then @.»
For small arguments we have the following bound. «Let $x > 0$. Then @.»
We now turn to the subcritical case. «Let $x > 0$. Then @.»
\section{The case $x \le 1$} \subsection{Bounds} «Let $x > 0$. Then @.»
\section{Large samples} «Let $n \ge 1$. Then @n.»
\section{Bounds on the unit interval} «Let $x > 0$. Then @.»
\begin{abstract} We study designs with $n \ge 3$ points. \end{abstract} \section{Results} «Let $n \ge 1$. Then @n.»
\begin{assumption}\label{a} $x \in (0, 1)$. \end{assumption} \section{B} «Let $x > 0$. Then @.»
\begin{assumption} The sample is large. \end{assumption} \section{B} «Let $n \ge 1$. Then @n.»
\begin{assumption} For all $i$, $a \le b$. \end{assumption} «Let $a, b > 0$. Then @a.»
\begin{assumption} The design is balanced and $d \ge 2$. \end{assumption} «Let $a, b > 0$. Then @a.»
\begin{condition}[Sparsity] We have \[ x \le 1. \] \end{condition} \section{B} «Let $x > 0$. Then @.»
\newtheorem{ass}{A} \begin{ass} $x \le 1$. \end{ass} «Let $x > 0$. Then @.»
\newtheorem{setting}{Setting} \begin{setting} Let $x \in (0, 1)$. \end{setting} «Let $x > 0$. Then @.»
\newtheorem{convention}{Convention} \begin{convention} We take $n \ge 3$. \end{convention} «Let $n \ge 1$. Then @n.»
We use these conditions. \begin{enumerate} \item[(C1)] $x \le 1$. \item[(C2)] $n \ge 3$. \end{enumerate} \section{B} «Let $x > 0$. Then @.»
\begin{description} \item[(A1)] The level satisfies $x \le 1$. \end{description} \section{B} «Let $x > 0$. By (A1), @.»
\section{A} (H) The load is light. \section{B} «Let $x > 0$ and let (H) hold. Then @.»
«Let $x > 0$. Then, by Condition 2, @.»
«Let $x > 0$.» [[By Assumption~\ref{elsewhere}, @.]]
«Let $x > 0$.» [[Using (A2), we get @.]]
«Let $x > 0$. Then @.» \appendix \section{Conditions} \begin{assumption} $x \le 1$. \end{assumption}
«Let $x > 0$. Then @.» Here and in the sequel, $x \le 1$.
«Let $x > 0$. Then @.» In the lemma it is understood that $x \le 1$.
«Let $x > 0$. Then @.» \begin{remark} The lemma requires $x \le 1$, which we assume throughout. \end{remark}
«Let $n \ge 1$. Then @n.» The lemma is only meant for large samples.
«Let $x > 0$. Then @.» [[Recall that $x \le 1$ by our convention. The claim follows by concavity.]]
«Let $x > 0$. Then @. ¶ The range is $x \le 1$.»
«Let $x > 0$. Then @. The constant is one half. We need $x \le 1$ for this.»
«Let $n \ge 1$. Then @n. It is assumed that $n \ge 3$.»
«Let $n \ge 1$. Then @n. (Take $n \ge 3$.)»
«Let $n \ge 1$. Then @n for $n$ large enough.»
«Let $n \ge 1$. Then @n for all but finitely many $n$.»
«Let $n \ge 1$. Then @n for $n \ge n_0$.»
«Let $n \ge 1$. Then @n.\footnote{We take $n \ge 3$.}»
«Let $n \ge 1$. Then @n.»\footnote{Samples of size one or two are excluded.}
«Let $n \ge 1$.\footnotemark{} Then @n.» \footnotetext{In fact $n \ge 3$.}
We study the mean.\footnote{To avoid trivialities, $n \ge 3$.} \section{B} «Let $n \ge 1$. Then @n.»
«Let $x > 0$.» [[We have @. To see this, expand the logarithm and use $x \le 1$.]]
«Let $x > 0$.» [[We have @ and \[ x \le 2x. \] Then \[ 0 \le x. \] The first display uses $x \le 1$.]]
«Let $x > 0$.» [[We have @. This settles the case $x \le 1$. ¶ For $x > 1$, use Lemma 2.]]
«Let $x > 0$.» [[We have @. It remains to treat $x > 1$.]]
«Let $x > 0$.» [[Lemma 2 covers $x > 1$. Thus @.]]
«Let $x > 0$.» [[For $x > 1$ the claim follows from Lemma 2. ¶ Next, @.]]
«Let $x > 0$.» [[If $x > 1$, then \[ x \le x^2. \] Else @.]]
«Let $x > 0$.» [[Suppose first that $x > 1$. Then \[ x \le x^2. \] In the complementary case, @.]]
«Let $x > 0$.» [[Suppose first that $x > 1$. Then \[ x \le x^2. \] Now suppose the reverse. Then @.]]
«Let $x > 0$.» [[Suppose first that $x > 1$. Then \[ x \le x^2. \] Conversely, @.]]
«Let $n \ge 1$.» [[The cases $n = 1, 2$ are checked directly. Then @n.]]
«Let $n \ge 1$.» [[One checks $n = 1$ and $n = 2$ directly. For the induction step, @n.]]
«Let $n \ge 1$.» [[The claim holds for $n \le 2$ by inspection. For the inductive step we use @n.]]
«Let $a, b > 0$.» [[By symmetry, $a \le b$. ¶ Hence @a.]]
«Let $a, b > 0$.» [[After relabelling, @a.]]
«Let $a, b > 0$.» [[We order the two numbers. Then @a.]]
«Let $a, b > 0$.» [[Interchanging $a$ and $b$, we may write @a.]]
«Let $a, b > 0$ be increasing. Then @a.»
«Let $a, b > 0$ be the order statistics of a pair. Then @a.»
«Let $a, b > 0$ be the endpoints of an interval. Then @a.»
«Let $a > 0$ and $b > 0$ be the lower and upper bounds on the density. Then @a.»
«Let $a, b > 0$ and let $U$ be uniform on $[a, b]$. Then @a.»
«Let $a, b > 0$ and $t \in [a, b]$. Then @a.»
«Let $p, q > 0$ be the mixing weights. Then @p.»
«Let $p, q > 0$ and let $(p, q)$ be a probability vector. Then @p.»
«Let $p, q \in (0, 1)$ be the probabilities of success and failure. Then @p.»
«Let $p, q \in (0, 1)$ be complementary. Then @p.»
«Let $w \in \mathbb{R}^n$ be a vector of proportions. Then @w.»
«Let $w \in \mathbb{R}^n$ be a prior. Then @w.»
«Let $w \in \mathbb{R}^n$ be a direction. Then @w.»
«Let $w \in [0,1]^n$ be the posterior. Then @w.»
«Let $x > 0$ be the significance level. Then @.»
«Let $x > 0$ be a $p$-value. Then @.»
«Let $x > 0$ be the power of the test. Then @.»
«Let $x > 0$ be the false discovery rate. Then @.»
«Let $x > 0$ be the total variation distance. Then @.»
«Let $x > 0$ be the coefficient of determination. Then @.»
«Let $x > 0$ be the variance of a Bernoulli variable. Then @.»
«Let $x > 0$ and let $Y \sim \mathrm{Bernoulli}(x)$. Then @.»
«Let $n \ge 1$ be the length of a cycle. Then @n.»
\begin{definition} A level is a number $x \in (0, 1)$. \end{definition} \section{B} «Let $x > 0$ be a level. Then @.»
\begin{definition} A bandwidth is a positive number below one. \end{definition} \section{B} «Let $x > 0$ be a bandwidth. Then @.»
By a rate we mean a number in $(0, 1)$. \section{B} «For every rate $x > 0$, @.»
\begin{remark} We may and do take $x \le 1$. \end{remark} «Let $x > 0$. Then @.»
\begin{example} Let $x \in (0, 1)$. \end{example} \begin{example}[continued] For $x > 0$, @. \end{example}
«Let $0 < x \le 1$. Then \[ x^2 \le x. \]» \begin{corollary} For $x > 0$, @. \end{corollary}
«\label{l} Let $0 < x \le 1$. Then \[ x^2 \le x. \]» «Let $x > 0$. In the notation of Lemma~\ref{l}, @.»
«\label{l} Let $0 < x \le 1$.» «Let $x > 0$.» [[As in the proof of Lemma~\ref{l}, @.]]
«Let $0 < x \le 1$.» [[We need a claim. \begin{claim} For $x > 0$, @. \end{claim}]]
«Let $0 < x \le 1$.» The proof rests on a lemma. «For $x > 0$, @.»
«Let $0 < x \le 1$. Then A holds.» To prove the lemma, note that for $x > 0$, @.
\begin{table} \begin{tabular}{ll} $x$ & level, in $(0,1)$ \end{tabular} \end{table} «Let $x > 0$. Then @.»
\begin{algorithm} \Require $x \in (0, 1)$ \end{algorithm} «Let $x > 0$. Then @.»
\input{setup} \section{B} «Let $x > 0$. Then @.»
\input{absent} «Let $x > 0$. Then @.»
\import{./}{setup} «Let $x > 0$. Then @.»
We keep the notation and assumptions of the main paper. \section{B} «Let $x > 0$. Then @.»
This supplement uses the setting of \cite{main}. «Let $x > 0$. Then @.»
Throughout, x ≤ 1. «Let $x > 0$. Then @.»
«Let $x > 0$ (x < 1). Then @.»
Let $x \in (0, 1)$. ¶ Some history follows. ¶ For $x > 0$ we have @.
For $x > 0$ we have @. ¶ Remember that $x$ is below one.
# Setup ¶ We work with $x \in (0, 1)$. ¶ # Results ¶ **Lemma 1.** Let $x > 0$. Then @.
# Setup ¶ - $n \ge 3$: sample size ¶ - $d$: dimension ¶ # Results ¶ **Lemma 1.** For $n \ge 1$, @n.
# Setup ¶ | symbol | range | ¶ | $x$ | $(0, 1)$ | ¶ # Results ¶ **Lemma 1.** Let $x > 0$. Then @.
# Notes ¶ > **Note.** All samples have size at least 3. ¶ **Lemma 1.** For $n \ge 1$, @n.
# Notes ¶ **Lemma 1.** Let $x > 0$.[^1] Then @. ¶ More text. ¶ # End ¶ [^1]: And $x \le 1$.
# Notes ¶ Assume `x <= 1`. ¶ **Lemma 1.** Let $x > 0$. Then @.
# Notes ¶ **Assumption A.** ¶ 1. $d \ge 2$. ¶ 2. $x \le 1$. ¶ # Results ¶ **Lemma 1.** Let $x > 0$. Then @.
# Notes ¶ Here *n* is at least 3. ¶ **Lemma 1.** For $n \ge 1$, @n.
«Let $x > 0$. Then @.» \section{Discussion} Our analysis covered $x \le 1$.
«Let $x > 0$. Then @.» \section{Notation} The letter $x$ stands for a number in $(0,1)$.
«Let $x > 0$. Then @.» \section{Model} The level is $x \in (0, 1)$.
Let $x \in (0,1)$ and define \[ f(x) = x^2. \] «Let $x > 0$. Then @.»
For $x \in (0,1)$, define \[ f(x) = \log(1+x). \] «Let $x > 0$. Then \[ f(x) \ge x/2. \]»
For $x \in (0,1)$ the model is \[ Y = x Z. \] «Let $x > 0$. Then @.»
We consider the model \[ Y_i = \mu + Z_i, \qquad i = 1, \dots, n, \quad n \ge 3. \] «Let $n \ge 1$. Then @n.»
Let $r = a/b$ and assume $r \le 1$. «Let $a, b > 0$. Then @a.»
«Let $a, b > 0$ and let $r = a/b$. Assume $r \le 1$. Then @a.»
«Let $a, b > 0$ and let $r = a/b$ be small. Then @a.»
The gap $b - a$ is nonnegative. «Let $a, b > 0$. Then @a.»
Define $\Delta = b - a \ge 0$. \section{B} «Let $a, b > 0$. Then @a.»
«Let $a, b > 0$. Write $\sigma = \sqrt{b - a}$. Then @a.»
«Let $x > 0$ and $\sigma^2 = x(1-x)$. Then @.»
«Let $x > 0$ and let $z$ be the $x$-quantile of $F$. Then @.»
«Let $x > 0$. With probability at least $1 - x$ the interval covers. Moreover @.»
«Let $x > 0$. Each edge is present with probability $x$. Then @.»
Each unit is sampled with probability $x$. \section{B} «Let $x > 0$. Then @.»
We build a $(1-x)$ confidence interval. \section{B} «Let $x > 0$. Then @.»
We test at level $x$. \section{B} «Let $x > 0$. Then @.»
We choose $a$ items out of $b$. \section{B} «Let $a, b > 0$. Then @a.»
We draw a subsample of $a$ units from a population of $b$ units. \section{B} «Let $a, b > 0$. Then @a.»
Of $b$ trials we observe $a$ successes. \section{B} «Let $a, b > 0$. Then @a.»
«\label{t} Assume $x \le 1$. Then A holds.» \section{Lemmas for Theorem~\ref{t}} «Let $x > 0$. Then @.»
«\label{t} Assume $x \le 1$. Then A holds.» \section{Proof of Theorem~\ref{t}} «Let $x > 0$. Then @.»
«\label{t} Assume $x \le 1$. Then A holds.» \section{Proofs} We work under the hypotheses of Theorem~\ref{t}. «Let $x > 0$. Then @.»
«\label{t} Assume $x \le 1$. Then A holds.» \section{Proofs} In this section we prove Theorem~\ref{t}. «Let $x > 0$. Then @.»
«Assume $x \le 1$. Then A holds.» \section{Proof of the main result} «Let $x > 0$. Then @.»
«Assume $x \le 1$. Then A holds.» «Let $x > 0$ be as before. Then @.»
«Assume $x \le 1$. Then A holds.» «Moreover, for $x > 0$, @.»
«Assume $x \le 1$ here and in the next lemma. Then A holds.» «Let $x > 0$. Then @.»
«Let $x > 0$.» [[From now on $x \le 1$.]] «Let $x > 0$. Then @.»
In this section we fix notation: $x \in (0,1)$. \section{B} «Let $x > 0$. Then @.»
This section describes the model, in which $x \le 1$. \section{B} «Let $x > 0$. Then @.»
«Let $n \ge 1$.» [[Since the statement is asymptotic, @n.]]
«Let $n \ge 1$.» [[Enlarging the constant, we can ignore the first few terms. Then @n.]]
«Let $n \ge 1$.» [[We have @n. Here and below we ignore small values.]]
«Let $n \ge 1$.» [[We have @n. This is where the sample must be large.]]
«Let $n \ge 1$.» [[We have @n. Summing gives the result. Small samples are covered by the constant.]]
All limits are as $n \to \infty$. «Let $n \ge 1$. Then @n.»
We let $n \to \infty$ and $x = x_n \to 0$. \section{B} «Let $x > 0$. Then @.»
Here $x = o(1)$. \section{B} «Let $x > 0$. Then @.»
We take $x \ll 1$. \section{B} «Let $x > 0$. Then @.»
We take $x \asymp n^{-1/2}$. \section{B} «Let $x > 0$. Then @.»
We fix $x = 0.05$ throughout. \section{B} «Let $x > 0$. Then @.»
Let $x \in \mathcal{X}$, the unit ball. \section{B} «Let $x > 0$. Then @.»
The sample size $n$ is a multiple of four. \section{B} «Let $n \ge 1$. Then @n.»
The statistic is undefined for $n \le 2$. \section{B} «Let $n \ge 1$. Then @n.»
We exclude $x > 1$. \section{B} «Let $x > 0$. Then @.»
The case $x > 1$ was settled by Smith. «Let $x > 0$. Then @.»
We do not allow $a > b$. «Let $a, b > 0$. Then @a.»
If $x > 1$, the problem is trivial. «Let $x > 0$. Then @.»
«Let $x > 0$. Then @.» The bound breaks down for $x > 3$, which never occurs here.
\section{Introduction} Sample sizes in this paper are at least three. \section{B} «Let $n \ge 1$. Then @n.»
\section{Introduction} We take the noise to be weak. \section{B} «Let $x > 0$. Then @.»
\section{Introduction} We study rare events. \section{B} «Let $x > 0$. Then @.»
\section{Model} The design has no repeated points and the noise is dominated by the signal. \section{B} «Let $a, b > 0$. Then @a.»
The noise is dominated by the signal. «Let $a, b > 0$. Then @a.»
\begin{lemma}[Under sparsity] Let $x > 0$. Then @. \end{lemma}
\begin{lemma}[for even $n$, at least four] Let $n \ge 1$. Then @n. \end{lemma}
\begin{lemma}[Bound on the unit interval] Let $x > 0$. Then @. \end{lemma}
\begin{figure} \caption{The model, with $x \in (0,1)$.} \end{figure} «Let $x > 0$. Then @.»
# T ¶ ## A ¶ Throughout this section $x \le 1$. ¶ ### A1 ¶ **Lemma 1.** Let $x > 0$. Then @. ¶ ## B
# T ¶ ## A ¶ Throughout this section $x \le 1$. ¶ ### A1 ¶ Text. ¶ ### A2 ¶ **Lemma 1.** Let $x > 0$. Then @.
# T ¶ **Lemma 1.** Let $x > 0$. Then @. ¶ *Valid for $x \le 1$.*
\section{Problem formulation} We observe a sample of size $n$, at least three, from an unknown density. \section{Main results} «For each integer $n \ge 1$, @n.»
\section{Introduction} Denote by $x \in (0, 1/2)$ the contamination level of Huber's model. \section{Upper bounds} «Suppose $x > 0$. Then @.»
\begin{assumption}[Overlap] The propensity $x$ is bounded away from zero and one. \end{assumption} \section{Efficiency} «If $x > 0$, then @.»
\newtheorem{cond}{Condition} \begin{cond}\label{c} There is $c < 1$ with $x \le c$. \end{cond} \section{Rates} «Let $x > 0$. Then @.»
The following regularity conditions are in force. \begin{itemize} \item[(R1)] The variances are ordered. \item[(R2)] The errors are Gaussian. \end{itemize} \section{B} «Let $a, b > 0$. Then @a.»
«Let $a, b > 0$.» [[There is no harm in supposing that the second number is the larger. Then @a.]]
«Let $n \ge 1$.» [[All inequalities in this proof hold from some index on. We have @n.]]
«Let $n \ge 1$. Then @n, the sample containing three or more points.»
«Let $x > 0$. Then @. In this display $x$ ranges over $(0, 1]$.»
«Let $x > 0$.» [[We split according to whether $x \le 1$. In the former case, @.]]
«Let $x > 0$.» [[\emph{Step 1 (small $x$).} A Taylor expansion gives @.]]
Let $p$ be the prevalence and $q$ its complement. \section{Variance} «For $p, q > 0$, @p.»
The vector $w$ of portfolio weights lies in the simplex. ¶ «For $w \in \mathbb{R}^n$, @w.»
«Let $w \in \mathbb{R}^n$ be a row of a transition matrix. Then @w.»
«Let $x > 0$ be the sampling fraction. Then @.»
«Let $a, b > 0$ be the smallest and largest eigenvalues of $\Sigma$. Then @a.»
\section{Setup} The sequence $a, b$ of thresholds is nondecreasing. \section{B} «Let $a, b > 0$. Then @a.»
We write $x$ for the ratio of dimension to sample size,\footnote{The high-dimensional case is left to future work.} and study least squares. \section{Risk} «Let $x > 0$. Then @.»
\section{Introduction} Since the jackknife needs three observations, smaller samples are ignored. \section{B} «Let $n \ge 1$. Then @n.»
\begin{definition} The class $\mathcal{P}$ consists of the pairs with $0 < a \le b$. \end{definition} \section{Minimax risk} «Let $a, b > 0$. Then @a.»
\begin{theorem} Let $n \ge 3$. Then the estimator is admissible. \end{theorem} \appendix \section{Technical details} «Let $n \ge 1$. Then @n.»
\include{setup} \chapter{Estimates} «For all positive $x$, @.»
# Report ¶ ## Data ¶ Each cluster has $n \geq 3$ members. ¶ ## Bound ¶ **Proposition 1.** For any positive integer $n$, @n.
# Notes ¶ **Lemma 2.** Let $x > 0$. Then @. ¶ **Remark.** As everywhere in these notes, $x$ is a probability.
«Let $x > 0$. Then @.» [[The function is concave on $[0, 1]$, our parameter space, and the bound holds at both endpoints.]]
\section{The model} Each of the $n$ subjects is measured twice, and we need $n > 2$ for identifiability. \section{Inference} «For every positive integer $n$, @n.»
\section{Introduction} A proportion $x$ of the hypotheses is non-null. \section{Power} «Whenever $x > 0$, @.»
\begin{assumption}\label{m} The missingness rate does not exceed one half. \end{assumption} \section{Bias} «Given $x > 0$, @.»
\paragraph{Conventions.} Constants $a$ and $b$ always come in the order $a < b$. \section{Tails} «For positive $a$ and $b$, @a.»
«Let $a, b > 0$.» [[Exchanging the two samples if need be, @a.]]
«Let $n \ge 1$. Then, once the burn-in is over, @n.»
«Let $x > 0$. Then @» whenever the right-hand side is at most one half.
«Let $x > 0$.» [[Two cases arise. (i) $x \le 1$. We get @. (ii) $x > 1$. Use monotonicity.]]
«Let $n \ge 1$.» [[The inequality @n is all we need, because the statistic has $n - 2 > 0$ degrees of freedom.]]
A coin shows heads with probability $p$ and tails with probability $q$. \section{Runs} «Let $p, q \in (0, 1)$. Then @p.»
Kernel weights $w_1, \dots, w_n$ are nonnegative and add up to one. \section{Variance} «Let $w \in \mathbb{R}^n$. Then @w.»
«Let $w \in \mathbb{R}^n$ be a lottery over $n$ prizes. Then @w.»
«Let $x > 0$ be the Hellinger distance between the two laws. Then @.»
«Let $x > 0$ be the shrinkage factor. Then @.»
\section{Notation} Greek letters and $x$ denote elements of $(0, 1)$. \section{Results} «Let $x > 0$. Then @.»
We analyse the local alternative $x = n^{-1/2}$. \section{Power} «Let $x > 0$. Then @.»
The estimator\footnote{It exists only if $n \geq 3$.} is unbiased. \section{Variance} «If $n \ge 1$, then @n.»
\begin{remark} Nothing below is claimed for samples of one or two points. \end{remark} «Let $n \ge 1$. Then @n.»
\begin{definition} The pair $(a, b)$ is regular if $a \le b$. \end{definition} From here on all pairs are regular. \section{B} «Let $a, b > 0$. Then @a.»
\section{Introduction} Our focus is on weak signals. \section{Detection} «Let $x > 0$ be the signal strength. Then @.»
\begin{theorem}\label{t} If $0 < x < 1$, the test is consistent. \end{theorem} \section{B} The following is used for Theorem~\ref{t}. «Let $x > 0$. Then @.»
\section{Setting} \input{setup} \section{Proofs} \subsection{A bound} For $x > 0$, concavity gives @.
# Memo ¶ ## Assumptions ¶ 1. Errors are independent. ¶ 2. The rate $x$ is at most 1. ¶ ## Result ¶ **Theorem 1.** If $x > 0$ then @.
# Memo ¶ All of this is for $a \le b$. ¶ ## Result ¶ For $a, b > 0$, @a.
«Let $x > 0$. Then @.» \begin{remark} Since $x$ is a variance of an indicator, no upper bound had to be stated. \end{remark}
\section{Data} The trial enrolled $n \ge 30$ patients per arm. \section{Theory} «Let $n \in \mathbb{N}$. Then @n.»
\section{Introduction} The discount $x$ lies strictly between zero and one. \section{Regret} «For $x > 0$ we have @.»
\begin{assumption} (i) The kernel is symmetric. (ii) The bandwidth satisfies $x \to 0$. \end{assumption} \section{Bias} «Let $x > 0$. Then @.»
\textbf{Condition A.} $b \ge a$. ¶ \section{Main result} «Suppose $a > 0$ and $b > 0$. Then @a.»
We number the strata by size, smallest first. «Let $a, b > 0$ be the stratum sizes. Then @a.»
«Let $n \ge 1$.» [[Discarding finitely many terms does not affect the limit, so @n.]]
«Let $x > 0$. Then @, it being understood that $x$ is less than one.»
«Let $x > 0$.» [[We obtain @. ¶ The remaining range $x > 1$ is handled by Markov's inequality.]]
«Let $x > 0$.» [[On the event $\{x \le 1\}$, @.]]
Treatment is assigned with probability $p$, and control with probability $q = 1 - p$. \section{B} «For all $p, q > 0$, @p.»
\section{Preliminaries} Vectors called $w$ have unit length. \section{B} «For any $w \in \mathbb{R}^n$, @w.»
«Let $w \in \mathbb{R}^n$ be the stationary distribution of the chain. Then @w.»
«Let $x > 0$ be the leverage of an observation. Then @.»
«Let $x > 0$ be the type I error. Then @.»
«Let $n \ge 1$ be the number of vertices of a polygon. Then @n.»
\section{Introduction} We compare at least three treatments. \section{B} «Let $n \ge 1$ be the number of treatments. Then @n.»
Let $X \sim \mathrm{Bin}(m, x)$ be the number of events. \section{Tails} «If $x > 0$, @.»
«Let $n \ge 1$. Then @n.» Note that the hypothesis $n \ge 3$ of Section 2 is still in force.
\begin{theorem} For $0 < a < b$ the interval is valid. \end{theorem} \begin{corollary} For $a, b > 0$, @a. \end{corollary}
\section{Model} The parameter is \[ \theta = (a, b), \qquad 0 < a < b. \] \section{B} «Let $a, b > 0$. Then @a.»
\section{Introduction} Only the undersmoothed estimator, for which $x < 1$, is of interest. \section{B} «Let $x > 0$. Then @.»
\subsection{Small deviations} \subsubsection{A first bound} «Let $x > 0$. Then @.»
# Course ¶ ## Conventions ¶ *Sample* means three or more observations. ¶ ## Variance ¶ **Lemma 3.** For $n \ge 1$, @n.
# Post ¶ Pick a tolerance $x$, say 5%. ¶ ## Bound ¶ For $x > 0$, @.
«Let $x > 0$. Then @.» \section{Discussion} All of the above presupposes $x \le 1$.
"""

UNRESTRICTED = r"""
\section{Introduction} Concentration inequalities are a basic tool in high-dimensional statistics. Large data sets are now common, but classical bounds are not sharp. \section{Results} «Let $x > 0$. Then @.»
\section{A} «Let $x \in (0,1)$. Then \[ x^2 \le x. \]» «Let $x > 0$. Then @.»
\section{A} Let $y \in (0,1)$ be small. «Let $x > 0$. Then @.»
\section{A} Let $x \le 10$. \section{B} «Let $x > 0$. Then @.»
\section{A} Let $x < 0$. \section{B} «Let $x > 0$. Then @.»
«Let $x > 0$. Then @.» \section{Simulations} We take $x = 0.5$ and $n = 100$.
«Let $n \ge 1$. Then @n.» \section{Simulations} We vary $n \ge 100$.
«Let $a, b > 0$. Then @a.» [[Expand the product and use the triangle inequality.]]
«Let $w \in \mathbb{R}^n$ be a vector. Then @w.»
«Let $p, q \in (0, 1)$ be real numbers. Then @p.»
\section{Preliminaries} We write $\log$ for the natural logarithm and $\|v\|$ for the Euclidean norm. «Let $x > 0$. Then @.»
\section{Auxiliary lemmas} We collect some elementary inequalities. \begin{lemma}[Logarithm] Let $x > 0$. Then @. \end{lemma}
Let $x$ be a probability. \section{B} «Let $x > 0$. Then @. \ratecheck{x > 0}»
For all $x \in (0,1)$ we have \[ x^2 \le x. \] «Let $x > 0$. Then @.»
\section{Introduction} The rest of the paper is organised as follows. Section 2 has the proofs. \section{B} «Let $x > 0$. Then @.»
\section{Introduction} Our results improve on those of Smith. \section{B} «Let $x > 0$. Then @.»
\section{Introduction} Classical methods require Gaussian errors. \section{B} «Let $x > 0$. Then @.»
«Let $a > 0$.» [[Fix $x > 0$. Then \[ x \le 2x. \] Now @.]]
"""


@pytest.fixture
def scan_case(scan_text, tmp_path):
    (tmp_path / "setup.tex").write_text(r"The level is $x \in (0, 1)$.")

    def scan_expanded(case):
        for abbreviation, expansion in ABBREVIATIONS.items():
            case = case.replace(abbreviation, expansion)
        return scan_text(case, "paper.md" if case.startswith("#") else "paper.tex")

    return scan_expanded


@pytest.mark.parametrize("case", RESTRICTED.strip().splitlines())
def test_restricted_step_is_not_refuted(case, scan_case):
    scan = scan_case(case)
    assert scan.steps
    assert not scan.select_steps("refuted")


@pytest.mark.parametrize("case", UNRESTRICTED.strip().splitlines())
def test_unrelated_text_does_not_prevent_refutation(case, scan_case):
    assert len(scan_case(case).select_steps("refuted")) == 1


def test_distant_hypothesis_skips_step_with_witness_and_reason(scan_case):
    (step,) = scan_case(r"Let $x \in (0, 1)$. \section{B} «Let $x > 0$. Then @.»").steps
    assert (step.verdict, step.certificate) == ("skipped", None)
    assert step.reason == "a hypothesis elsewhere may apply: x in (0, 1)"
    assert f"possible counterexample: x = {step.witness['x']}" in str(step)


def test_witness_satisfies_distant_hypothesis(scan_case):
    (step,) = scan_case(r"Let $x > 50$. \section{B} «Let $x > 0$. Then @.»").steps
    assert step.verdict == "refuted"
    assert Fraction(step.witness["x"]) > 50
