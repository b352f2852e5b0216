"""The package's shape: imports point one way, and nothing hides a cycle."""

import ast
import graphlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "regression"
FOLDERS = ["theory", "tables", "formula", "fit", "runs", "answers", "teaching", "share", "charts", "page"]
FILES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
DOORS = {"regression", "regression.launch"}  # these stand above every folder
# The methods of a result whose work is done by a later module. Each imports it only when it is called.
LATE = {
    "regression.fit.exact": ["plot"],
    "regression.runs.run": ["_story", "verdict", "remedy", "plot", "link"],
}


@cache
def parsed(module):
    return ast.parse(FILES[module].read_text(encoding="utf-8"))


def imports(module):
    for node in parsed(module).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole in FILES else node.module


def level(module):
    folder = module.split(".")[1]
    return FOLDERS.index(folder) if folder in FOLDERS else -1


def test_imports_point_up_the_list_of_folders_and_form_no_cycle():
    graph = {module: set(imports(module)) & set(FILES) for module in set(FILES) - DOORS}
    assert [module for module, used in graph.items() if "regression" in used] == []
    wrong = [
        (module, other) for module, used in graph.items() for other in used if level(other) > level(module)
    ]
    assert wrong == []
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) >= len(graph)


def test_no_other_function_imports_and_no_module_is_loaded_by_name():
    for module in set(FILES) - DOORS:
        functions = [node for node in ast.walk(parsed(module)) if isinstance(node, ast.FunctionDef)]
        importing = [
            function.name
            for function in functions
            if any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(function))
        ]
        assert importing == LATE.get(module, []), module
        source = FILES[module].read_text(encoding="utf-8")
        assert "import_module" not in source and (module in LATE or "TYPE_CHECKING" not in source), module


def test_the_top_is_small_and_libraries_keep_to_their_folders():
    assert len(list(PACKAGE.glob("*.py"))) <= 8
    for module in set(FILES) - DOORS:
        libraries = {name.split(".")[0] for name in imports(module)}
        assert "streamlit" not in libraries or module.startswith("regression.page"), module
        assert "altair" not in libraries or module.startswith("regression.charts"), module
        assert "pandas" not in libraries or not module.startswith("regression.theory"), module


def test_every_function_of_over_twelve_lines_has_a_docstring():
    undocumented = [
        f"{module}.{node.name}"
        for module in sorted(FILES)
        for node in ast.walk(parsed(module))
        if isinstance(node, ast.FunctionDef)
        and node.end_lineno - node.lineno + 1 > 12
        and not ast.get_docstring(node)
    ]
    assert undocumented == []
