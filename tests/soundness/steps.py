"""Random steps: an expression and a rewriting of it, sometimes with a mistake put in.

A grammar's lines build both sides at once. `a -> b` is a true rewriting, `a ~> b` a tempting one
that may be false, and any other line is the same on both sides. A letter in HOLES stands for a
further pair, of the sort named.
"""

from functools import cache
from typing import NamedTuple

from derive.expr.tree import BINDERS, Expr, Op, number, relation
from tests.evaluate.terse import context, read

CONTEXT = context(
    "n m j N: integer; n >= 1; m >= 1; j >= 1; j <= n; a > 0; b in {0, 1};"
    "A B: n n; S: n n symmetric; C: m n; c d: n; X Y: random; s1 s2: complex"
)
HOLES = {"u": "scalar", "v": "scalar", "w": "scalar", "p": "term", "q": "term", "g": "smooth"}
HOLES |= {"h": "smooth", "M": "matrix", "L": "matrix", "r": "vector", "s": "vector"}
HOLES |= {"U": "random", "V": "random", "K": "count", "Z": "complex", "W": "complex"}
HOLES |= {"F": "event", "G": "event", "H": "event"}

LEAVES = {
    "scalar": "x; y; x; y; z; a; b; N; 1; 2; 3; 1/2; -1; pi",
    "term": "k; x[k]; y[k]; x[k]; x; 2; x[k+1]",
    "smooth": "t; t; t**2; x; a; 2",
    "matrix": "A; B; S; identity(n); T(C)*C",
    "vector": "c; d",
    "random": "X; Y; x; 2",
    "complex": "s1; s2; s1; I; x + I*y; x*I; 2*I - 1",
    "event": "X > x; Y <= y; X < 1; X <= 1; X >= Y; X + Y > 0; Y > 2; X*Y < x; x < X",
    "count": "n; m; n + 1; n - 1; N; 3",
}
FORMS = {
    "scalar": """
        u + v; u - v; u*v; u/v; -u; u**2; u**3; u + v -> v + u; u*(v + w) -> u*v + w*u
        (u + v)**2 -> u**2 + 2*u*v + v**2; u/v + w -> (u + v*w)/v; (u - v)*(u + v) -> u**2 - v**2
        u -> u*v/v; u -> u + v - v
    """,
    "term": "p + q; p*q; p - q; p**2; exp(p); p/(1 + q**2); p*(q + 1) -> p*q + p",
    "smooth": "g + h; g*h; g - h; sin(g); exp(g); 1/(1 + g**2); g*(h + 1) -> g*h + g",
    "matrix": """
        M + L; M*L; T(M); M**-1; x*M; r*T(s); T(M*L) -> T(L)*T(M); T(T(M)) -> M
        (M*L)**-1 -> L**-1*M**-1; T(M**-1) -> T(M)**-1; M*(L + A) -> M*L + M*A; M -> M*L*L**-1
        M*L ~> L*M; T(M) ~> M; (M + L)**-1 ~> M**-1 + L**-1; (M + L)**2 ~> M**2 + 2*M*L + L**2
    """,
    "vector": "r + s; M*r; x*r; M*(r + s) -> M*r + M*s; (r*T(s))*c -> r*(T(s)*c)",
    "random": "U + V; U*V; U - V; U**2; exp(U); E(U); (U + V)**2 -> U**2 + 2*U*V + V**2",
    "complex": "Z + W; Z*W; Z/W; -Z; Z**2; conjugate(Z); exp(Z); Z*(W + I) -> Z*W + I*Z",
    "event": "F and G; F or G; not F; not (F and G) -> (not F) or (not G); F and G ~> F",
    "count": "K",
}
AREAS = {
    "algebra": """
        sqrt(u); u**v; root(u, 3); sqrt(u**2) -> abs(u); sqrt(u)*sqrt(v) -> sqrt(u*v)
        sqrt(u)**2 -> u; u**v*u**w -> u**(v + w); root(u**3, 3) -> u; 1/sqrt(u) -> sqrt(u)/u
        (a**u)**v -> a**(u*v); b**2 -> b; (-1)**(2*N) -> 1; sqrt(u/v) -> sqrt(u)/sqrt(v)
        factorial(K + 1) -> (K + 1)*factorial(K); gamma(u + 1) -> u*gamma(u)
        binomial(n + 1, m) -> binomial(n, m) + binomial(n, m - 1); sqrt(u**2) ~> u
        (u**v)**w ~> u**(v*w); (u**2)**(1/2) ~> u; sqrt(u**2*v) ~> u*sqrt(v)
        sqrt(u + v) ~> sqrt(u) + sqrt(v); (-1)**N ~> 1; 0**(u**2) ~> 0; sqrt(u*v)/u ~> sqrt(v/u)
    """,
    "explog": """
        exp(u); log(u); exp(u + v) -> exp(u)*exp(v); log(exp(u)) -> u; exp(log(u)) -> u
        log(u*v) -> log(u) + log(v); log(u/v) -> log(u) - log(v); log(u**2) -> 2*log(abs(u))
        u**v -> exp(v*log(u)); log(u, v) -> log(u)/log(v); log(sqrt(u)) -> log(u)/2
        log(1 + exp(u)) -> u + log(1 + exp(-u)); log(u**v) -> v*log(u)
        log(u + v) ~> log(u) + log(v); exp(log(u**2)/2) ~> u; exp(u*v) ~> exp(u)*exp(v)
    """,
    "trig": """
        sin(u); cos(u); tan(u); atan(u); tanh(u); sin(u + v) -> sin(u)*cos(v) + cos(u)*sin(v)
        cos(2*u) -> 1 - 2*sin(u)**2; tan(u) -> sin(u)/cos(u); sin(asin(u)) -> u
        sin(u + pi) -> -sin(u); cosh(u) -> (exp(u) + exp(-u))/2; cos(asin(u)) -> sqrt(1 - u**2)
        cos(pi*N) -> (-1)**N; sqrt(1 - sin(u)**2) -> abs(cos(u)); acos(u) -> pi/2 - asin(u)
        tan(atan(u)) -> u; asin(sin(u)) ~> u; atan(tan(u)) ~> u; sqrt(1 - sin(u)**2) ~> cos(u)
        acosh(cosh(u)) ~> u; atan(1/u) ~> pi/2 - atan(u); sin(pi*u) ~> 0
        atan(u) + atan(v) ~> atan((u + v)/(1 - u*v))
    """,
    "piecewise": """
        abs(u); max(u, v); sign(u); floor(u); cases(u, v > 0, w, v <= 0); abs(u*v) -> abs(u)*abs(v)
        abs(u) -> u*sign(u); max(u, v) -> (u + v + abs(u - v))/2; min(u, v) -> -max(-u, -v)
        abs(u) -> cases(u, u >= 0, -u, u < 0); floor(u + N) -> floor(u) + N
        indicator(u > v) -> 1 - indicator(u <= v); ceil(u) -> -floor(-u); abs(u)**2 -> u**2
        u**b*v**(1 - b) -> b*u + (1 - b)*v; mod(N + 3, 3) -> mod(N, 3); sign(u)**2 ~> 1
        abs(u + v) ~> abs(u) + abs(v); indicator(u > v) ~> indicator(u >= v)
        floor(u + v) ~> floor(u) + floor(v); max(u*w, v*w) ~> w*max(u, v); sign(u**2) ~> 1
    """,
    "sums": """
        Sum(p, k, 1, K); Product(p, k, 1, n)
        Sum(p + q, k, 1, n) -> Sum(p, k, 1, n) + Sum(q, k, 1, n)
        u*Sum(p, k, 1, n) -> Sum(u*p, k, 1, n)
        Sum(p, k, 1, n + 1) -> Sum(p, k, 1, n) + at(p, k, n + 1)
        Sum(p, k, 1, K) -> Sum(at(p, k, i + 1), i, 0, K - 1)
        Sum(p*kronecker(k, j), k, 1, n) -> at(p, k, j)
        Sum(at(p, k, i + 1) - at(p, k, i), i, 1, n) -> at(p, k, n + 1) - at(p, k, 1)
        Sum(Sum(p*x[i], k, 1, i), i, 1, n) -> Sum(Sum(p*x[i], i, k, n), k, 1, n)
        Product(exp(p), k, 1, K) -> exp(Sum(p, k, 1, K))
        log(Product(p, k, 1, n)) -> Sum(log(p), k, 1, n)
        Product(u*p, k, 1, n) -> u**n*Product(p, k, 1, n)
        Sum(u**k, k, 0, n) -> (1 - u**(n + 1))/(1 - u)
        Sum(p, k, 1, n) -> Sum(at(p, k, n + 1 - i), i, 1, n)
        D(Sum(x[k]*y[k], k, 1, n), x[j]) -> y[j]; Sum(u, k, 1, K) ~> K*u
        Sum(k, k, 1, K) ~> K*(K + 1)/2; Sum(p*q, k, 1, n) ~> Sum(p, k, 1, n)*Sum(q, k, 1, n)
        Sum(p, k, 1, K) ~> at(p, k, 1) + Sum(p, k, 2, K)
        Sum(p*kronecker(k, m), k, 1, n) ~> at(p, k, m)
        Sum(p, k, 1, n) ~> Sum(p, k, 1, m) + Sum(p, k, m + 1, n); Product(u, k, 1, K) ~> u**K
        sqrt(Product(p**2, k, 1, n)) ~> Product(p, k, 1, n)
        D(Sum(p, k, 1, n), x[m]) ~> D(at(p, k, m), x[m])
    """,
    "derivative": """
        D(u, x); f(u); exp(u); abs(u); D(u*v, x) -> D(u, x)*v + u*D(v, x)
        D(u/v, x) -> (D(u, x)*v - u*D(v, x))/v**2; D(log(u), x) -> D(u, x)/u
        D(sin(u), x) -> cos(u)*D(u, x); D(sqrt(u), x) -> D(u, x)/(2*sqrt(u))
        D(D(f(x*y), x), y) -> D(D(f(x*y), y), x); D(f(u), x) -> at(D(f(t), t), t, u)*D(u, x)
        D(abs(u), x) -> sign(u)*D(u, x); D(u**v, x) -> u**v*(D(v, x)*log(u) + v*D(u, x)/u)
        D(atan(u), x) -> D(u, x)/(1 + u**2); D(u*v, x) ~> D(u, x)*D(v, x); D(exp(u), x) ~> exp(u)
        D(u**v, x) ~> v*u**(v - 1)*D(u, x)
    """,
    "matrix": """
        trace(M); det(M); T(r)*s; norm(r); entry(r, j); entry(M, j, 1); trace(M*L) -> trace(L*M)
        det(M*L) -> det(M)*det(L); T(r)*M*s -> T(s)*T(M)*r; norm(r)**2 -> T(r)*r
        det(x*M) -> x**n*det(M); inner(r, s) -> Sum(entry(r, i)*entry(s, i), i, 1, n)
        trace(r*T(s)) -> T(s)*r; det(T(M)) -> det(M); T(d)*D(T(c)*A*c, c) -> T(d)*(A + T(A))*c
        trace(B*D(trace(A*S*T(A)), A)) -> 2*trace(B*A*S)
        D(det(A + x*B), x) -> det(A + x*B)*trace((A + x*B)**-1*B); trace(identity(n)) -> n
        det(M + L) ~> det(M) + det(L); trace(M*L*A) ~> trace(L*M*A); det(x*M) ~> x*det(M)
        norm(x*r) ~> x*norm(r); det(T(C)*C) ~> det(C*T(C)); T(d)*D(T(r)*s, c) ~> T(d)*s
    """,
    "probability": """
        E(U); Var(U); E(U + V) -> E(U) + E(V); Var(U) -> E(U**2) - E(U)**2; E(u*U) -> u*E(U)
        Cov(U, V) -> E(U*V) - E(U)*E(V); Var(x*U + y) -> x**2*Var(U)
        Var(U + V) -> Var(U) + Var(V) + 2*Cov(U, V); E(U*E(V)) -> E(U)*E(V); Cov(U, U) -> Var(U)
        E(U*V) ~> E(U)*E(V); Var(U + V) ~> Var(U) + Var(V); E(exp(U)) ~> exp(E(U))
        Var(x*U) ~> x*Var(U)
    """,
    "conditional": """
        P(F, given=G) -> P(F, G)/P(G); P(F, given=G) -> P(G, given=F)*P(F)/P(G)
        P(not F, given=G) -> 1 - P(F, given=G); P(F or G) -> P(F) + P(G) - P(F, G)
        P(F) -> P(F, given=G)*P(G) + P(F, given=not G)*P(not G); E(E(U, Y)) -> E(U)
        P(F, G, given=H) -> P(F, given=(G, H))*P(G, given=H); E(Y*E(U, Y)) -> E(Y*U)
        Var(U) -> E(Var(U, Y)) + Var(E(U, Y)); E(U + V, F) -> E(U, F) + E(V, F)
        E(E(E(U, X, Y), Y)**2) -> E(E(U, Y)**2); P(F, given=G) ~> P(G, given=F)
        P(F, G) ~> P(F)*P(G); P(F, given=not G) ~> 1 - P(F, given=G); P(F or G) ~> P(F) + P(G)
        E(U*E(V, Y)) ~> E(U*V); Var(U) ~> E(Var(U, Y)); E(U, F) ~> E(U); E(E(U, Y), F) ~> E(U, F)
        E(E(E(U, X), Y)**2) ~> E(E(U, Y)**2)
    """,
    "complex": """
        Z*conjugate(Z) -> abs(Z)**2; conjugate(Z*W) -> conjugate(Z)*conjugate(W)
        re(Z) -> (Z + conjugate(Z))/2; im(Z*W) -> re(Z)*im(W) + im(Z)*re(W); exp(log(Z)) -> Z
        abs(Z*W) -> abs(Z)*abs(W); exp(I*Z) -> cos(Z) + I*sin(Z); abs(exp(Z)) -> exp(re(Z))
        1/Z -> conjugate(Z)/abs(Z)**2; sqrt(Z)**2 -> Z; exp(Z + 2*pi*I*N) -> exp(Z)
        cos(I*Z) -> cosh(Z); abs(Z**2) -> abs(Z)**2; Z -> abs(Z)*exp(I*arg(Z)); log(exp(Z)) ~> Z
        log(Z*W) ~> log(Z) + log(W); sqrt(Z*W) ~> sqrt(Z)*sqrt(W); sqrt(Z**2) ~> Z
        sqrt(Z**2) ~> abs(Z); abs(Z)**2 ~> Z**2; exp(Z)**W ~> exp(Z*W); abs(exp(I*Z)) ~> 1
        arg(Z*W) ~> arg(Z) + arg(W); log(1/Z) ~> -log(Z); sqrt(1/Z) ~> 1/sqrt(Z)
        conjugate(sqrt(Z)) ~> sqrt(conjugate(Z)); log(Z**2) ~> 2*log(Z); re(Z*W) ~> re(Z)*re(W)
    """,
    "calculus": """
        Integral(g + h, t, 0, 1) -> Integral(g, t, 0, 1) + Integral(h, t, 0, 1)
        Integral(g, t, 0, y) -> -Integral(g, t, y, 0); Integral(t**n, t, 0, x) -> x**(n + 1)/(n + 1)
        Integral(g, t, 0, 2) -> 2*Integral(at(g, t, 2*i), i, 0, 1)
        Integral(exp(-a*t), t, 0, oo) -> 1/a
        Integral(t*cos(x*t), t, 0, 1) -> (cos(x) + x*sin(x) - 1)/x**2; limit(g, t, 1) -> at(g, t, 1)
        limit(sin(x*t)/t, t, 0) -> x; limit((1 + x/t)**t, t, oo) -> exp(x)
        Sum(x/3**k, k, 0, oo) -> 3*x/2
        Integral(g*h, t, 0, 1) ~> Integral(g, t, 0, 1)*Integral(h, t, 0, 1)
        Integral(g, t, -1, 1) ~> 0; Integral(abs(t), t, 0, x) ~> x**2/2
        above(abs(x*t)/t, t, 0) ~> x; limit(Integral(g, t, 0, i)/i, i, 0) -> at(g, t, 0)
        limit(x*t/(x*t + 1), t, oo) ~> 1; limit(abs(t)*t**(N - 1), t, 0) ~> 0
        Integral(x**2*exp(-x**2*t), t, 0, oo) ~> 1; Integral(cos(N*t), t, 0, 2*pi) ~> 0
    """,
}
# Whole statements, with an expression in each hole.
CLAIMS = {
    "inequality": """
        u**2 + v**2 >= 2*u*v; abs(u + v) <= abs(u) + abs(v); exp(u) >= 1 + u; u**2 > 0; u**2 >= u
        u/v <= u; log(u) <= u - 1; u*v >= 0; u + a > u; sqrt(u) >= 0; u**2 + 1 > v; u*a >= u
        Sum(p**2, k, 1, n) >= 0; Sum(p**2, k, 1, N) > 0; Sum(exp(p), k, 1, K) > 0; max(u, v) >= u
    """,
    "equations": """
        iff(u == v, u + w == v + w); iff(u == v, u*w == v*w); implies(u == v, u**2 == v**2)
        iff(u == v, u**2 == v**2); implies(u*w == v*w, u == v); iff(u*v == 0, u == 0 or v == 0)
        iff(u < v, u*w < v*w); iff(u < v, -u > -v); iff(u <= v, exp(u) <= exp(v))
        iff(u/w == v, u == v*w); implies(u < v, u**2 < v**2); iff(sqrt(u) == v, u == v**2)
        implies(u <= v, u < v)
    """,
}
UNNESTED = ("calculus", "complex")  # too slow to nest, or not real
SIBLINGS = {"sin": "cos", "cos": "sin", "exp": "sinh", "max": "min", "abs": "sign", "log": "atan"}
SIBLINGS |= {"x": "y", "y": "x", "A": "B", "B": "A", "c": "d", "X": "Y", "a": "z"}
SIBLINGS |= {"s1": "s2", "s2": "s1", "re": "im", "im": "re"}


class Step(NamedTuple):
    statement: Expr
    true: bool  # by construction; otherwise it may be either


@cache
def lines(text):
    found = []
    for line in filter(None, map(str.strip, text.replace("\n", ";").split(";"))):
        sides = [read(side.strip()) for side in line.replace("~>", "->").split("->")]
        found.append((sides[0], sides[-1], "~>" not in line))
    return found


def fill(template, holes):
    """With capture: a term's k is meant for the sum around it."""
    return template.transform(
        lambda node: holes.get(node.name, node) if node.op is Op.SYMBOL else node
    )


def instance(rng, area, line, depth):
    left, right, true = line
    names = sorted(n.name for side in (left, right) for n in side.walk() if n.op is Op.SYMBOL)
    pairs = {n: pair(rng, area, HOLES[n], depth) for n in dict.fromkeys(names) if n in HOLES}
    return (
        fill(left, {name: found[0] for name, found in pairs.items()}),
        fill(right, {name: found[1] for name, found in pairs.items()}),
        true and all(found[2] for found in pairs.values()),
    )


def pair(rng, area, sort, depth):
    if depth <= 0 or rng.random() < 0.3:
        return rng.choice(lines(LEAVES[sort]))
    own = sort == "scalar" and area not in UNNESTED and rng.random() < 0.5
    return instance(rng, area, rng.choice(lines(AREAS[area] if own else FORMS[sort])), depth - 1)


def mutate(rng, expr):
    """One slip, at a random place outside the bound variables and the sizes."""
    spared = {id(n.args[1]) for n in expr.walk() if n.op in BINDERS or n.op is Op.DERIVATIVE}
    spared |= {id(n.args[0]) for n in expr.walk() if n.op is Op.IDENTITY}
    edits = [(n, new) for n in expr.walk() if id(n) not in spared for new in slips(n)]
    if not edits:
        return -expr
    old, new = rng.choice(edits)

    def rebuilt(node):
        return new if node is old else node.with_args(map(rebuilt, node.args))

    return rebuilt(expr)


def slips(node):
    if node.op is Op.NUMBER:
        yield number(int(node.name) + 1)
    if node.op in (Op.NEG, Op.ADD):
        yield node.args[0]
    if node.op is Op.ADD:
        yield node.args[0] - node.args[1]
    if (
        node.op in (Op.SYMBOL, Op.FUNCTION, Op.MEMBER)
        and node.name in SIBLINGS
        and len(node.args) < 2
    ):
        yield Expr(node.op, node.args, SIBLINGS[node.name])


def step(rng, area):
    depth = rng.randint(0, 2)
    if area in CLAIMS:
        inner = rng.choice(("algebra", "explog", "piecewise"))
        return Step(instance(rng, inner, rng.choice(lines(CLAIMS[area])), min(depth, 1))[0], False)
    left, right, true = instance(rng, area, rng.choice(lines(AREAS[area])), depth)
    if rng.random() < 0.3:
        outer, other = rng.choice(lines(FORMS["scalar"]))[0], pair(rng, area, "scalar", 0)[0]
        left, right = (fill(outer, {"u": side, "v": other, "w": other}) for side in (left, right))
    if rng.random() < 0.4:
        right, true = mutate(rng, right), False
    return Step(relation(left, "=", right), true)
