"""Every notebook is saved with its outputs, can install the package, and runs in an empty folder."""

import importlib.util
import re
from pathlib import Path

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
MOST_BYTES = 150_000

# A last cell for a notebook that must agree with a script.
EXTRA_CELLS = {
    "5-afterstate-dqn": f"""
import runpy

script = runpy.run_path({str(ROOT / "scripts" / "train_dqn.py")!r})
expected, curve = script["train"](UPDATES, minutes=float("inf"), seed=SEED)
torch.testing.assert_close(network.state_dict(), expected.state_dict(), rtol=0, atol=0)
assert finished_games == curve and buffer.capacity == script["MEMORY"]
"""
}

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def read(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def cells_with_pictures(notebook):
    return [
        cell.id
        for cell in code_cells(notebook)
        if any("image/png" in output.get("data", {}) for output in cell.outputs)
    ]


@each_notebook
def test_it_is_saved_with_the_outputs_of_one_clean_run(path):
    notebook = read(path)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert [each for each in outputs if each.output_type == "error" or each.get("name") == "stderr"] == []
    drawing = [cell.id for cell in cells if re.search(r"plt\.sub|plot_\w+\(|display\.Image", cell.source)]
    assert cells_with_pictures(notebook) == drawing != []


@each_notebook
def test_it_is_small_and_says_nothing_of_the_machine_that_ran_it(path):
    assert path.stat().st_size < MOST_BYTES
    notebook = read(path)
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    assert [cell.metadata for cell in notebook.cells if cell.metadata] == []
    for output in (output for cell in code_cells(notebook) for output in cell.outputs):
        text = output.get("text") or output.data["text/plain"]
        assert not re.search(r"/\w+/|\w:\\", text), "a path or an address"


def run_first_cell(path, monkeypatch, *, installed, repository=""):
    """Return the magic commands that it gives, which are not carried out."""
    magics = []

    class Shell:
        def run_line_magic(self, name, line):
            magics.append(f"%{name} {line.format(**names)}")

    names = {"get_ipython": Shell}
    source = read(path).cells[0].source.replace('REPOSITORY = ""', f"REPOSITORY = {repository!r}")
    program = TransformerManager().transform_cell(source)
    with monkeypatch.context() as patch:
        if not installed:
            patch.setattr(importlib.util, "find_spec", lambda name: None)
        exec(program, names)
    return magics


@each_notebook
def test_the_first_cell_installs_the_package_only_where_it_is_missing(path, monkeypatch):
    url = "file:///bigtetris"
    assert run_first_cell(path, monkeypatch, installed=True) == []
    assert run_first_cell(path, monkeypatch, installed=True, repository=url) == []
    with pytest.raises(RuntimeError, match="Fill in REPOSITORY"):
        run_first_cell(path, monkeypatch, installed=False)

    trains = any(re.search(r"import torch|\.training", cell.source) for cell in code_cells(read(path)))
    wanted = f'"bigtetris[train] @ git+{url}"' if trains else f'matplotlib "bigtetris @ git+{url}"'
    magics = run_first_cell(path, monkeypatch, installed=False, repository=url)
    assert magics == [f"%pip install --quiet {wanted}"]


@each_notebook
def test_its_links_lead_to_files(path):
    prose = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    files = re.findall(r"\]\(([^)#\s]+)", prose)
    assert [file for file in files if not (path.parent / file).exists()] == []


@pytest.mark.slow
@each_notebook
def test_it_runs_and_draws_the_pictures_that_are_saved(path, tmp_path, monkeypatch):
    monkeypatch.setenv("BIGTETRIS_QUICK", "1")  # A notebook then takes its small budget.
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = read(path)
    notebook.cells.append(nbformat.v4.new_code_cell(EXTRA_CELLS.get(path.stem, "")))
    NotebookClient(notebook, timeout=900, kernel_name="python3").execute(cwd=tmp_path)
    assert cells_with_pictures(notebook) == cells_with_pictures(read(path))
