import pytest

TRUE = [
    r"\frac{d}{dx} x^x = x^x(1 + \log x)",
    r"\frac{d}{dx} \sqrt[3]{x} = \frac{\sqrt[3]{x}}{3x}",
    r"\frac{d}{dx} \log_2 x = \frac{1}{x\log 2}",
    r"\frac{d}{dx} \int_0^{x^2} f(t) dt = 2x f(x^2)",
    r"\frac{d}{dx} \int_0^1 \sin(xt) dt = \int_0^1 t\cos(xt) dt",
    r"\frac{d}{dx} f(g(x)) = f'(g(x)) g'(x)",
    r"\frac{d}{dx} \sum_{k=0}^\infty a_k x^k = \sum_{k=0}^\infty k a_k x^{k-1}",
    r"\frac{d}{dx} (x|x|) = 2|x|",
    r"\frac{d}{dx} \prod_{k=1}^n (x + a_k)"
    r" = \left(\prod_{k=1}^n (x + a_k)\right)\sum_{k=1}^n \frac{1}{x + a_k}",
    r"\frac{\partial^2}{\partial x \partial y} f(x,y)"
    r" = \frac{\partial^2}{\partial y \partial x} f(x,y)",
    r"\frac{\partial}{\partial \sigma^2} \log\sigma = \frac{1}{2\sigma^2}",
    r"1 \le i ;; i \le n ;; \frac{\partial}{\partial x_i} \sum_{i=1}^n x_i^2 = 2x_i",
    r"x > 0 ;; \frac{d}{dx}\max(x, 0) = 1",
    r"a > 0 ;; \frac{d}{da} \int_0^\infty \frac{e^{-t}}{a+t} dt"
    r" = -\int_0^\infty \frac{e^{-t}}{(a+t)^2} dt",
    r"a > 0 ;; \frac{d}{da} \int_0^\infty a e^{-at} dt = \int_0^\infty (1 - at) e^{-at} dt",
    r"\frac{d}{dx} \int_0^1 |x - t| dt = \int_0^1 \operatorname{sign}(x - t) dt",
]

# Each is false, most of them only because a rule's side condition fails.
FALSE = [
    r"\frac{d}{da} \int_0^\infty \frac{\sin(ax)}{x} dx = \int_0^\infty \cos(ax) dx",
    r"\frac{\partial}{\partial x_j} \sum_{i=1}^n x_i = 1",
    r"\frac{\partial}{\partial x} f(x,y) = \frac{\partial}{\partial x} f(y,x)",
    r"\frac{d}{dx} \int_0^1 \lfloor x + t \rfloor dt = 0",
    r"\frac{d}{dx} \sum_{k=1}^\infty \frac{\sin(kx)}{k} = \sum_{k=1}^\infty \cos(kx)",
    r"\frac{d}{dn} \sum_{k=1}^n k = 0",
    r"\frac{d}{dt} x_t = 0",
    r"x = 2 ;; \frac{d}{dx} x^2 = 0",
    r"x = 0 ;; \frac{d}{dx}\begin{cases} x & x \ne 0 \\ 0 & \text{otherwise}\end{cases} = 0",
    r"\frac{d}{dx} f(2x) = f'(2x)",
    r"\frac{d}{dx} \sum_{k=1}^\infty x^3 e^{-kx^2} = \sum_{k=1}^\infty (3x^2 - 2kx^4) e^{-kx^2}",
    r"\frac{d}{dx} \int_0^1 \frac{x^3t}{(x^2+t^2)^2} dt"
    r" = \int_0^1 \frac{d}{dx} \frac{x^3t}{(x^2+t^2)^2} dt",
    r"\frac{d^2}{dx^2} \int_0^1 \sqrt{(x-t)^2} dt = 0",
    r"\frac{d}{dx} \int_0^1 \arctan\frac{1}{x-t} dt = -\int_0^1 \frac{1}{1+(x-t)^2} dt",
    r"\frac{d}{dx} \int_0^\infty x^3 e^{-x^2t} dt = \int_0^\infty (3x^2 - 2x^4t) e^{-x^2t} dt",
    r"\frac{d}{dx} \int_0^x \operatorname{sign}(t)^2 dt = \operatorname{sign}(x)^2",
    r"\frac{d}{dx} \sum_{k \in \mathbb{N}} f(k, x) = \sum_{k \in \mathbb{N}} \frac{d}{dx} f(k, x)",
    r"\prod_{k=1}^n (x + a_k) = 0 ;; \frac{d}{dx} \prod_{k=1}^n (x + a_k) = 0",
]


@pytest.mark.parametrize("text", TRUE)
def test_proves(proves, text):
    assert proves(text, "numbers")


@pytest.mark.parametrize("text", FALSE)
def test_does_not_prove(proves, text):
    assert not proves(text, "numbers")
