"""The Python examples of the README, the manual and the docstrings work, and print what is shown."""

import doctest
import os
import sysconfig

import hideseek
import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_pages(page, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    # A blank line ends an example's output, so the fence that closes its block becomes one.
    text = (repository / page).read_text(encoding="utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0


@pytest.mark.parametrize("module", [hideseek, hideseek._functions])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > 0 and failed == 0
