from graphlib import TopologicalSorter

import grimp


def test_no_file_imports_itself_by_way_of_others():
    """Imports inside functions and under TYPE_CHECKING count too. A failure names one cycle."""
    graph = grimp.build_graph(
        "extractors", "monitor", "pared", "pared_cli", "pared_i18n", "proxy_addons", cache_dir=None
    )
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("pared.errors") < order.index("pared_cli.main")
