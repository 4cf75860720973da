import doctest
import re

import cspsolver
import cspsolver.cpmpy


def test_the_manuals_examples_run(manual, monkeypatch):
    monkeypatch.chdir(manual.parents[1])
    text = "\n\n".join(re.findall(r"```pycon\n(.*?)```", manual.read_text(encoding="utf-8"), re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(text, {}, manual.name, None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 30) == (0, True)


def test_the_other_examples_run(manual):
    for module in [cspsolver, cspsolver.cpmpy]:
        failed, attempted = doctest.testmod(module)
        assert (failed, attempted > 0) == (0, True)
    for page in [manual, manual.parents[1] / "python" / "README.md"]:
        for program in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
            exec(program, {})  # noqa: S102
