import pytest

TRUE = [
    r"\int_{\mathbb{R}^n} e^{-x^\top x} dx = \pi^{n/2}",
    r"\int_{\mathbb{R}^n} \exp(-\frac12 (x-a)^\top S^{-1} (x-a)) dx = \sqrt{(2\pi)^n \det S}",
    r"\int_{\mathbb{R}^n} e^{b^\top x} e^{-\frac12 x^\top S x} dx"
    r" = (2\pi)^{n/2} (\det S)^{-1/2} e^{\frac12 b^\top S^{-1} b}",
    r"(A + uv^\top)^{-1} = A^{-1} - \frac{A^{-1}uv^\top A^{-1}}{1 + v^\top A^{-1}u}",
    r"(ABC)^{-1} = C^{-1}B^{-1}A^{-1}",
    r"(A^\top)^{-1} = (A^{-1})^\top",
    r"(X^\top X + \lambda I)^{-1}X^\top = X^\top(XX^\top + \lambda I)^{-1}",
    r"(I + AB)^{-1}A = A(I + BA)^{-1}",
    r"(I + AB)^{-1} = I - A(I + BA)^{-1}B",
    r"(A^{-1} + B^{-1})^{-1} = A(A+B)^{-1}B",
    r"A - A(A+B)^{-1}A = B - B(A+B)^{-1}B",
    r"A^{-1} - B^{-1} = A^{-1}(B - A)B^{-1}",
    r"(I + A^{-1})^{-1} = A(A+I)^{-1}",
    r"(A + tB)^{-1}(A + tB) = I",
    r"\det(AB) = \det(A)\det(B)",
    r"\det(A^{-1}) = \frac{1}{\det A}",
    r"\det(tA) = t^n \det A",
    r"\det(A^\top) = \det A",
    r"\det(I + uv^\top) = 1 + u^\top v",
    r"\det(A + uv^\top) = (1 + v^\top A^{-1} u)\det A",
    r"\det(BAB^{-1} - tI) = \det(A - tI)",
    r"\det(A^{-1} + B^{-1}) = \frac{\det(A+B)}{\det(A)\det(B)}",
    r"\lambda > 0 ;; \det(\lambda I + XX^\top) = \lambda^{n-p}\det(\lambda I + X^\top X)",
    r"\operatorname{tr}(X(X^\top X)^{-1}X^\top) = p",
    r"\operatorname{tr}(BAB^{-1}) = \operatorname{tr}(A)",
    r"\nabla_A \det A = \det(A) (A^{-1})^\top",
    r"\nabla_A a^\top A^{-1} b = -(A^{-1})^\top a b^\top (A^{-1})^\top",
    r"\nabla_A \operatorname{tr}(BA^{-1}C) = -(A^{-1}CBA^{-1})^\top",
    r"\nabla_X \log\det(X^\top X) = 2X(X^\top X)^{-1}",
    r"\nabla_A \operatorname{tr}(A^3) = 3(A^2)^\top",
    r"\nabla_X \|X\|_F^2 = 2X",
    r"\nabla_x^2 (x^\top A x) = A + A^\top",
    r"\frac{\partial}{\partial x}(Ax) = A",
    r"\frac{\partial}{\partial w}(Xw) = X^\top",
    r"\frac{\partial}{\partial x}\frac{x}{\|x\|} = \frac{I}{\|x\|} - \frac{xx^\top}{\|x\|^3}",
    r"\frac{d}{dt}\log\det(A + tB) = \operatorname{tr}((A+tB)^{-1}B)",
    r"\operatorname{diag}(a)b = a \odot b",
    r"x^\top (A \odot B) y"
    r" = \operatorname{tr}(\operatorname{diag}(x) A \operatorname{diag}(y) B^\top)",
    r"\begin{pmatrix} A & B \\ 0 & C \end{pmatrix}\begin{pmatrix} x \\ y \end{pmatrix}"
    r" = \begin{pmatrix} Ax + By \\ Cy \end{pmatrix}",
    r"\det\begin{pmatrix} A & B \\ 0 & C \end{pmatrix} = \det(A)\det(C)",
    r"\det\begin{pmatrix} A & X \\ U^\top & I_p \end{pmatrix} = \det(A - XU^\top)",
    r"\begin{pmatrix} A & B \\ 0 & C \end{pmatrix}^{-1}"
    r" = \begin{pmatrix} A^{-1} & -A^{-1}BC^{-1} \\ 0 & C^{-1} \end{pmatrix}",
    r"\begin{pmatrix} \cos t & -\sin t \\ \sin t & \cos t \end{pmatrix}^{-1}"
    r" = \begin{pmatrix} \cos t & \sin t \\ -\sin t & \cos t \end{pmatrix}",
    r"x^\top X X^\top x \ge 0",
    r"\|Xw - y\|^2 \ge 0",
    r"X^\top(Xw - y) = 0 \iff w = (X^\top X)^{-1}X^\top y",
    r"X^\top(Xw - y) + \lambda w = 0 \implies w = (X^\top X + \lambda I)^{-1}X^\top y",
    r"Ax = tx \implies A^2x = t^2x",
    r"A^{k+1} = A^k A",
    r"\langle Ax, y \rangle = \langle x, A^\top y\rangle",
    r"\|Qx\| = \|x\|",
    r"(QDQ^\top)^{-1} = QD^{-1}Q^\top",
    r"\det(QSQ^\top) = \det S",
    r"(x-y)^\top S^{-1}(x-y) \ge 0",
    r"\|S^{-1/2}x\|^2 = x^\top S^{-1} x",
    r"\nabla_y (x-y)^\top S^{-1}(x-y) = -2S^{-1}(x-y)",
    r"\nabla_S \left(\log|S| + x^\top S^{-1}x\right) = S^{-1} - S^{-1}xx^\top S^{-1}",
    r"\log|S^{-1}| = -\log|S|",
    r"\sqrt{|2\pi S|} = (2\pi)^{n/2}|S|^{1/2}",
    r"\det D = \prod_{i=1}^n D_{ii}",
    r"(S^{-1} + R^{-1})^{-1} = S - S(S+R)^{-1}S",
    r"x^\top S y = y^\top S x",
]

# Each is false, most of them only because a rule's side condition fails.
FALSE = [
    r"\int_{\mathbb{R}^n} e^{-\frac12 x^\top (A + A^\top) x} dx = \sqrt{(2\pi)^n/\det(A + A^\top)}",
    r"\int_{\mathbb{R}^n} e^{-\frac{t}{2} x^\top x} dx = \sqrt{(2\pi)^n/t^n}",
    r"\int_{\mathbb{R}^n} e^{b^\top x - \frac12 x^\top x} dx = (2\pi)^{n/2}",
    r"(AB)^{-1} = A^{-1}B^{-1}",
    r"\det(A+B) = \det A + \det B",
    r"Ax = Ay \implies x = y",
    r"SR = RS",
    r"AB = BA",
    r"(X^\top U)^{-1} = (U^\top X)^{-1}",
    r"X(X^\top X)^{-1}X^\top = I",
    r"\det(X^\top X) = \det(XX^\top)",
    r"\det(tI + XX^\top) = \det(tI + X^\top X)",
    r"\det(tA) = t\det A",
    r"\det Q = 1",
    r"\det(I + ABC) = \det(I + BAC)",
    r"\operatorname{tr}(ABC) = \operatorname{tr}(BAC)",
    r"(A + B)^{-1} = A^{-1} + B^{-1}",
    r"(AB + C)^{-1} = (BA + C)^{-1}",
    r"tx = ty \implies x = y",
    r"X^\top x = 0 \implies x = 0",
    r"x^\top A x \ge 0",
    r"x^\top S y \ge 0",
    r"x^\top S x > 0",
    r"\exp(x + y)^\top a = \exp(x)^\top a + \exp(y)^\top a",
    r"\nabla_x x^\top A x = 2Ax",
    r"\nabla_A \log\det A = A^{-1}",
    r"(A^2)^{1/2} = A",
    r"\|A\|_2^2 = \operatorname{tr}(A^\top A)",
    r"\sum_{k=1}^{m} (A + kB)^{-1} = m(A + kB)^{-1}",
    r"\sum_{i=1}^{n-1} x_i y_i = x^\top y",
    r"x = y ;; \nabla_x x^\top y = 2x",
    r"\det\begin{pmatrix} A & B \\ C & S \end{pmatrix} = \det(AS - BC)",
    r"DA = AD",
    r"A^{k+1} = A^k B",
]


@pytest.mark.parametrize("text", TRUE)
def test_proves(proves, text):
    assert proves(text, "matrices")


@pytest.mark.parametrize("text", FALSE)
def test_does_not_prove(proves, text):
    assert not proves(text, "matrices")
