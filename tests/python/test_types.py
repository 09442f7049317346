import ast
import functools
import subprocess
import sys

from support import ROOT

from pulvinar import _native

# What stubtest may object to: how pybind11 makes classes, unions of literals, and the CUDA module.
EXCUSED = r"""
pulvinar\._native\.[A-Z]\w+(\.__init__)?
pulvinar\.(_frames\.Format|_report\.Status|_pictures\.Memory)
pulvinar\.libpulvinar_cuda
"""


def test_the_types_hold_and_match_what_runs(tmp_path):
    """Unlike scripts/lint, this has NumPy's types at hand."""
    (tmp_path / "excused").write_text(EXCUSED)
    command = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file", ROOT / "mypy.ini"]
    excuses = ["--allowlist", "excused", "--ignore-unused-allowlist"]
    subprocess.run([*command, *excuses, "pulvinar"], cwd=tmp_path, check=True)


def functions(node, *path):
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            yield from functions(child, child.name)
        elif isinstance(child, ast.FunctionDef):
            yield (*path, child.name), len(child.args.posonlyargs + child.args.args)


def test_the_stub_has_the_modules_classes_and_parameters():
    """pybind11 tells of parameters only in docstrings, which stubtest does not read."""
    stub = dict(functions(ast.parse((ROOT / "src/python/pulvinar/_native.pyi").read_text())))
    assert {path[0] for path in stub} == {name for name in dir(_native) if name[0] != "_"}
    for path, count in stub.items():
        signature = functools.reduce(getattr, path, _native).__doc__.splitlines()[0]
        assert signature.count(": ") == count, signature
