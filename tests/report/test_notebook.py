import pytest

pytest.importorskip("ipykernel")
manager = pytest.importorskip("jupyter_client.manager")

CELLS = (
    "from derive.writing import *\nx = symbol('x')\nx / x",
    "page = Derivation().start((x + 3) ** 2).equals(x**2 + 9, 'expand')\npage",
    "import derive\nderive.check_text('$$(a+b)^2 = (a+b)(a+b) = a^2 + 2ab + b^2$$')",
)


def test_a_real_kernel_displays_typeset_maths():
    shown = []

    def collect(message):
        assert message["msg_type"] != "error", message["content"]["evalue"]
        if message["msg_type"] == "execute_result":
            shown.append(message["content"]["data"])

    with manager.run_kernel(kernel_name="python3") as kernel:
        for cell in CELLS:
            kernel.execute_interactive(cell, output_hook=collect, timeout=60)
    expression, derivation, report = shown
    assert r"\frac{x}{x}" in expression["text/latex"]
    assert "<math" in derivation["text/html"] and "1 mistake" in derivation["text/html"]
    assert "<math" in report["text/html"] and "✓ proved" in report["text/plain"]
