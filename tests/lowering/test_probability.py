import pytest

TRUE = [
    r"\operatorname{Var}(X + 2Y) \ge 0",
    r"\operatorname{Cov}(X,Y)^2 \le \operatorname{Var}(X)\operatorname{Var}(Y)",
    r"a > 0 ;; P(aX + b \le y) = P(X \le \frac{y-b}{a})",
    r"a < 0 ;; P(\frac{X - b}{a} \le y) = 1 - P(X < ay + b)",
    r"P(X \le a) = P(X < a) + P(X = a)",
    r"\sum_x q(x)\log\frac{q(x)}{p(x)} \ge 0",
    r"\log p(x) \ge \int q(z)\log\frac{p(x,z)}{q(z)}dz",
    r"c > 0 ;; \int p(x)\log\frac{p(x)}{c}dx = \int p(x)\log p(x)dx - \log c",
    r"\operatorname{Var}(aX + bY)"
    r" = a^2\operatorname{Var}(X) + b^2\operatorname{Var}(Y) + 2ab\operatorname{Cov}(X,Y)",
    r"\mathbb{E}[\mathbb{E}[X|Y]] = \mathbb{E}[X]",
    r"\mathbb{E}[\operatorname{Var}(X|Y)] + \operatorname{Var}(\mathbb{E}[X|Y])"
    r" = \operatorname{Var}(X)",
    r"\mathbb{E}[XY|Y] = Y\mathbb{E}[X|Y]",
    r"\mathbb{E}[(X - \mathbb{E}[X|Y])Y] = 0",
    r"\mathbb{E}[\mathbb{E}[X|Y,Z]|Y] = \mathbb{E}[X|Y]",
    r"\sum_y \mathbb{E}[X|Y=y]P(Y=y) = \mathbb{E}[X]",
    r"\sum_x (ax+b) P(X=x) = a\mathbb{E}[X] + b",
    r"\int (x - a)^2 p(x) dx = \mathbb{E}[X^2] - 2a\mathbb{E}[X] + a^2",
    r"\sum_y P(X=x|Y=y)P(Y=y) = P(X=x)",
    r"P(X > a) + P(X \le a) = 1",
    r"\frac{d}{da}\mathbb{E}[(X-a)^2] = 2a - 2\mathbb{E}[X]",
    r"\operatorname{Var}(X) \ge 0",
    r"P(a < X \le b) = P(X \le b) - P(X \le a, X \le b)",
    r"X \perp Y ;; \operatorname{Var}(X - Y) = \operatorname{Var}(X) + \operatorname{Var}(Y)",
    r"X \perp Y ;; \mathbb{E}[e^{t(X+Y)}] = \mathbb{E}[e^{tX}]\mathbb{E}[e^{tY}]",
    r"X \perp Y ;; \operatorname{Var}(XY)"
    r" = \mathbb{E}[X^2]\mathbb{E}[Y^2] - \mathbb{E}[X]^2\mathbb{E}[Y]^2",
    r"X \perp Y ;; \mathbb{E}[X|Y] = \mathbb{E}[X]",
    r"X \perp Y ;; P(X=x, Y=y) = P(X=x)P(Y=y)",
    r"\operatorname{Cov}(Mv) = M\operatorname{Cov}(v)M^\top",
    r"\frac{P(B|A)P(A)}{P(B)} = P(A|B)",
    r"P(A) + P(B) - P(A \cap B) = P(A \cup B)",
    r"P(B|A)P(A) + P(B|A^c)P(A^c) = P(B)",
    r"p(x|y,z)p(y|z)p(z) = p(x,y,z)",
    r"\int p(x|z)p(z)dz = p(x)",
    r"\frac{p(y|x)p(x)}{\sum_{x'} p(y|x')p(x')} = p(x|y)",
    r"\sum_x p(x|y) = 1",
    r"\sum_x\sum_y p(x,y)\log p(y|x) = \sum_x\sum_y p(x,y)\log p(x,y) - \sum_x p(x)\log p(x)",
    r"\int q(z)\log\frac{p(x,z)}{q(z)}dz - \int q(z)\log\frac{p(z|x)}{q(z)}dz = \log p(x)",
    r"\nabla_\theta \log p(x|\theta) = \frac{\nabla_\theta p(x|\theta)}{p(x|\theta)}",
    r"p_\theta(x)\nabla_\theta \log p_\theta(x) = \nabla_\theta p_\theta(x)",
    r"P(1 < X \le 2) = P(X \le 2) - P(X \le 1)",
    r"\mathbb{E}[\mathbb{E}[X|\mathcal{F}_t]] = \mathbb{E}[X]",
    r"\mathbb{E}[\mathbb{E}[X|Y]|Y > 0] = \mathbb{E}[X|Y > 0]",
    r"X_i \perp X_j ;; \mathbb{E}[X_iX_j] = \mathbb{E}[X_i]\mathbb{E}[X_j]",
    r"\int_0^1 \mathbb{E}_\theta[2X] d\theta = 2\int_0^1 \mathbb{E}_\theta[X] d\theta",
]

# Each is false, most of them only because a rule's side condition fails.
FALSE = [
    r"\operatorname{Var}(X + 2Y) > 0",
    r"\operatorname{Cov}(X,Y)^2 \le \operatorname{Var}(X)\operatorname{Var}(Z)",
    r"P(aX + b \le y) = P(X \le \frac{y-b}{a})",
    r"P(\frac{1}{X} \le 2) = P(X \le \frac{1}{2})",
    r"\sum_x q(x)\log\frac{q(x)}{p(x)} > 0",
    r"\sum_{x=1}^n q(x)\log\frac{q(x)}{p(x)} \ge 0",
    r"\log p(x) \le \int q(z)\log\frac{p(x,z)}{q(z)}dz",
    r"\mathbb{E}[Y\mathbb{E}[X] | X = a] = a\mathbb{E}[Y | X = a]",
    r"X \sim f(a) ;; \frac{d}{da}\mathbb{E}[X] = 0",
    r"\mathbb{E}[\mathbb{E}[X|Y]|Z] = \mathbb{E}[X|Z]",
    r"\mathbb{E}[XY] = \mathbb{E}[X]\mathbb{E}[Y]",
    r"\mathbb{E}[X\mathbb{E}[X|Y]] = \mathbb{E}[X^2]",
    r"p(x|y)p(y|z)p(z) = p(x,y,z)",
    r"\sum_y p(x|y) = 1",
    r"\sum_x p(x)\log p(x) = \sum_y p(y) \log p(y)",
    r"\nabla_\theta p_\theta(x) + 1 = 1",
    r"X \perp Y ;; \mathbb{E}[XYZ] = \mathbb{E}[X]\mathbb{E}[YZ]",
    r"X \perp Y ;; \mathbb{E}[XY|Z] = \mathbb{E}[X|Z]\mathbb{E}[Y|Z]",
    r"X^2 \perp Y ;; \mathbb{E}[XY] = \mathbb{E}[X]\mathbb{E}[Y]",
    r"X \perp Y ;; P(X=1,Y=1|Z=1) = P(X=1|Z=1)P(Y=1|Z=1)",
    r"P(a < X \le b) = P(X \le b) - P(X \le a)",
    r"\sum_{x \in S} p(x) = 1",
    r"\int_0^1 p(x) dx = 1",
    r"\sum_x p(x)^2 = 1",
    r"\sum_x P(X \le x) = 1",
    r"P(X = Y) = P(X = 1)",
    r"\mathbb{E}[X] = \theta ;; \frac{d}{d\theta}\mathbb{E}[X] = 0",
    r"\sum_x x q(x) = \mathbb{E}[X]",
    r"\sum_x\sum_y p(x,y)f(x,y) = \sum_x\sum_y p(x,y)f(y,x)",
    r"\mathbb{E}[P(Y = X)] = 1",
    r"\mathbb{E}[\mathbb{E}[X | 1 < Y < 2]] = \mathbb{E}[X]",
    r"\mathbb{E}[\mathbb{E}[X | A \cap B]] = \mathbb{E}[X]",
    r"\mathbb{E}[\mathbb{E}[X|\mathcal{F}_t]] = \mathbb{E}[X|\mathcal{F}_t]",
    r"\mathbb{E}[\mathbb{E}[X|\mathcal{F}_s]|\mathcal{F}_t] = \mathbb{E}[X|\mathcal{F}_t]",
    r"X \perp Y ;; \mathbb{E}[X|Y,\mathcal{F}_t] = \mathbb{E}[X]",
    r"X_1 \perp X_i ;; \sum_{i=1}^n (\mathbb{E}[X_1X_i] - \mathbb{E}[X_1]\mathbb{E}[X_i]) = 0",
    r"\int p(\theta)\mathbb{E}_\theta[X] d\theta = \mathbb{E}_\theta[X]",
    r"X \sim f(a) ;; \int_0^1 \mathbb{E}[X] da = \mathbb{E}[X]",
    r"\int_0^1 P_\theta(X < Y) d\theta = P_\theta(X < Y)",
    r"\int\int (f(x') - f(x'')) p(x', x'') dx' dx'' = 0",
    r"\frac{d^2}{da^2}\mathbb{E}[\sqrt{(X-a)^2}] = 0",
    r"\operatorname{Var}(\mathrm{i}X) = -\operatorname{Var}(X)",
]


@pytest.mark.parametrize("text", TRUE)
def test_proves(proves, text):
    assert proves(text, "chance")


@pytest.mark.parametrize("text", FALSE)
def test_does_not_prove(proves, text):
    assert not proves(text, "chance")
