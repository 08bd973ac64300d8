"""Commands of LaTeX, MathJax and common packages that are only shorthand for others.

An author's own definition replaces any of them. A name that ends in `@` signs is the form for that
many braced arguments, as the physics package tells \\dv{x} from \\dv{f}{x}.
"""

PRELUDE = r"""
% Decoration: what is left is what the reader sees.
\def\textcolor#1#2{#2} \def\colorbox#1#2{#2} \newcommand\color[2][]{} \newcommand\bbox[2][]{#2}
\def\boxed#1{#1} \def\Aboxed#1{#1} \def\ensuremath#1{#1} \newcommand\smash[2][]{#2}
\newcommand\tcboxmath[2][]{#2} \def\mathcolor#1#2{#2} \def\pagebreak{}
\def\cancel#1{#1} \def\bcancel#1{#1} \def\xcancel#1{#1} \def\cancelto#1#2{#2}
\def\mathclap#1{#1} \def\mathllap#1{#1} \def\mathrlap#1{#1} \def\lefteqn#1{#1}
\def\shoveleft#1{#1} \def\shoveright#1{#1} \def\mathchoice#1#2#3#4{#1} \def\displaylines#1{#1}
\def\mathop#1{#1} \def\mathrel#1{#1} \def\mathbin#1{#1} \def\mathord#1{#1}
\def\mathopen#1{#1} \def\mathclose#1{#1} \def\mathinner#1{#1} \def\mathnormal#1{#1}
\def\href#1#2{#2} \def\class#1#2{#2} \def\cssId#1#2{#2} \def\ifmmode#1\else#2\fi{#1}
\def\phantom#1{} \def\hphantom#1{} \def\vphantom#1{} \def\vspace#1{} \def\hspace#1{\quad}
\def\mspace#1{\,} \def\require#1{} \def\index#1{} \def\footnote#1{} \def\noalign#1{}
\newcommand\displaybreak[1][]{} \newcommand\MoveEqLeft[1][]{} \def\cline#1{}
\def\intertext#1{\\ \text{ #1 } \\} \let\shortintertext\intertext \def\substack#1{{#1}}

% Other spellings.
\def\iint{\int\int} \def\iiint{\int\int\int} \def\pmod#1{\operatorname{modulo}{#1}}
\newcommand\xrightarrow[2][]{\to} \newcommand\xleftarrow[2][]{\gets}
\newcommand\xRightarrow[2][]{\overset{#2}{\implies}} \newcommand\xlongequal[2][]{\overset{#2}{=}}
\def\degree{^\circ} \def\num#1{{#1}} \def\SI#1#2{#1\text{ #2}} \def\si#1{\text{ #1}}
\newcommand\unit[2][]{#1\text{ #2}} \newcommand\unitfrac[3][]{#1\text{ #2/#3}}
\def\matrix#1{\begin{matrix}#1\end{matrix}} \let\pmatrix\matrix
\def\cases#1{\begin{cases}#1\end{cases}} \def\eqalign#1{#1}

% What MathJax, KaTeX and most preambles define alike.
\def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\Q{\mathbb{Q}} \def\C{\mathbb{C}}
\def\E{\mathbb{E}} \def\d{\mathrm{d}} \def\floor#1{\lfloor#1\rfloor} \def\ceil#1{\lceil#1\rceil}

% The physics package.
\def\abs#1{\left|#1\right|} \def\norm#1{\left\|#1\right\|} \def\eval#1{\left.#1\right|}
\def\pqty#1{\left(#1\right)} \def\bqty#1{\left[#1\right]} \def\Bqty#1{\left\{#1\right\}}
\let\vqty\abs \def\qty{} \let\qty@\Bqty \let\qty@@\SI \def\order#1{O(#1)}
\let\mqty\matrix \let\pmqty\matrix \let\bmqty\matrix \def\vmqty#1{\det\matrix{#1}}
\def\vb#1{\mathbf{#1}} \def\va#1{\vec{#1}} \def\vu#1{\hat{\mathbf{#1}}}
\def\grad{\nabla} \def\curl{\nabla\times} \def\divergence{\nabla\cdot} \def\laplacian{\nabla^2}
\def\vdot{\cdot} \def\cross{\times} \newcommand\dd[1][]{\mathrm{d}^{#1}}
\newcommand\dv[2][]{\frac{\dd[#1]}{\dd #2^{#1}}}
\newcommand\dv@@[3][]{\frac{\dd[#1]#2}{\dd #3^{#1}}} \let\odv\dv@@
\newcommand\pdv[2][]{\frac{\partial^{#1}}{\partial #2^{#1}}}
\newcommand\pdv@@[3][]{\frac{\partial^{#1}#2}{\partial #3^{#1}}}
\def\pdv@@@#1#2#3{\frac{\partial^2#1}{\partial #2\partial #3}}
\def\bra#1{\operatorname{bra}(#1)} \def\ket#1{\operatorname{ket}(#1)}
\def\expval#1{\left\langle#1\right\rangle} \let\ev\expval \let\braket\expval
\def\braket@@#1#2{\expval{#1|#2}} \let\ip\expval \let\ip@@\braket@@
\def\mel#1#2#3{\expval{#1|#2|#3}} \def\comm#1#2{\operatorname{commutator}(#1,#2)}
\def\qq#1{\quad\text{ #1 }\quad}
"""
