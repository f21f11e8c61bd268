"""A graph as Mermaid text."""

from langchain_core.runnables.graph import Graph


def mermaid(graph: Graph) -> str:
    """Write a graph as Mermaid. LangChain's own drawing garbles the spaces in node names."""
    ids = {name: f"n{number}" for number, name in enumerate(graph.nodes)}
    inside: dict[str, list[str]] = {}
    for name in graph.nodes:
        parent, _, own = name.rpartition(":")
        shape = '(["{}"])' if own.startswith("__") else '["{}"]'
        inside.setdefault(parent, []).append(ids[name] + shape.format(own.strip("_")))
    lines = ["flowchart TD", *inside.pop("", [])]
    for number, (parent, nodes) in enumerate(inside.items()):
        lines += [f'subgraph s{number} ["{parent}"]', *(f"    {node}" for node in nodes), "end"]
    for edge in graph.edges:
        arrow = "-->" if not edge.conditional else f"-. {edge.data} .->" if edge.data else "-.->"
        lines.append(f"{ids[edge.source]} {arrow} {ids[edge.target]}")
    return "\n    ".join(lines)
