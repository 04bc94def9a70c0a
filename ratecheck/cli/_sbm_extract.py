"""`ratecheck sbm extract`: the communities of a graph in a file."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ratecheck import io, sbm
from ratecheck.cli._output import AsJson, print_json
from ratecheck.cli._reading import (
    Comments,
    Delimiter,
    Encoding,
    Header,
    Skip,
    Weights,
    build_dialect,
)
from ratecheck.runtime.formatting import format_count, format_name

_MEMBERS_SHOWN = 3


def extract_communities(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="GRAPH", help="An edge list, a matrix, Matrix Market, GML, GraphML or Pajek."
        ),
    ],
    communities: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="How many, background apart. Default: chosen."),
    ] = None,
    max_communities: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most that may be chosen.")
    ] = 50,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write each node's community.")
    ] = None,
    probability: Annotated[
        bool, typer.Option("--probability", help="Add to the CSV how sure each label is.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the search.")] = 0,
    format: Annotated[
        Literal["edges", "matrix", "mtx", "npz", "gml", "graphml", "pajek"] | None,
        typer.Option(help="Default: judged from the content."),
    ] = None,
    columns: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="FROM TO", help="Endpoint columns: names, or positions from 1."),
    ] = None,
    lone_nodes: Annotated[
        bool, typer.Option("--lone-nodes", help="A line with one name is a node without edges.")
    ] = False,
    weights: Weights = None,
    delimiter: Delimiter = None,
    header: Header = None,
    skip: Skip = None,
    comments: Comments = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Find a graph's communities, numbered from 0, and its background, -1."""
    if out:
        io.check_output(out, inputs=[path])
    elif probability:
        raise typer.BadParameter("it adds a column to the CSV, so it needs --out FILE.csv")
    graph = io.read_graph(
        path,
        format=format,
        columns=columns,
        lone_nodes=lone_nodes,
        weights=weights,
        dialect=build_dialect(delimiter, header, skip, None, comments, encoding),
    )
    if graph.notes:
        print(f"{path}: {'; '.join(graph.notes)}", file=sys.stderr)
    found = sbm.extract(graph, communities, max_communities=max_communities, rng=seed)
    if communities is None and found.n_communities == max_communities:
        print("there may be more communities; raise --max-communities", file=sys.stderr)

    table = {"node": graph.nodes, "community": found.labels.tolist()}
    if probability:
        table["probability"] = found.probabilities.max(axis=1).tolist()
    if out:
        io.write_csv(out, list(table), zip(*table.values(), strict=True))
    if as_json:
        listed = {} if out else {"labels": dict(zip(*table.values(), strict=True))}
        print_json(_build_document(graph, found) | listed)
    else:
        print(graph.summary, *_describe_extraction(graph, found), sep="\n")


def _build_document(graph: io.Graph, found: sbm.Extraction) -> dict[str, Any]:
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "directed": graph.directed,
        "weighted": graph.weighted,
        "reciprocal": graph.reciprocal,
        "duplicates": graph.duplicates,
        "loops": graph.loops,
        "model": found.model,
        "communities": found.n_communities,
        "sizes": [int((found.labels == label).sum()) for label in range(found.n_communities)],
        "background": int((found.labels == -1).sum()),
        "edge_probabilities": found.edge_probabilities.tolist(),
        "log_bayes_factor": found.log_bayes_factor,
    }


def _describe_extraction(graph: io.Graph, found: sbm.Extraction) -> Iterator[str]:
    model = "the paper's model" if found.model == "paper" else "the degree-corrected model"
    if not found.n_communities:
        yield "No community: every node is in the background."
        if found.model != "paper":
            yield f"Selected {model}: the degrees alone explain the graph."
        return
    yield (
        f"{format_count(found.n_communities, 'community', 'communities')} under {model}; "
        f"log Bayes factor against none {found.log_bayes_factor:,.1f}"
    )
    yield f"\n{'community':>10}{'nodes':>11}{'density':>10}  best connected within it"
    for label in [*range(found.n_communities), -1]:
        (members,) = (found.labels == label).nonzero()
        size, degrees = len(members), (graph.adjacency[members] @ (found.labels == label))
        density = f"{degrees.sum() / (size * (size - 1)):.3g}" if size > 1 else "-"
        hubs = members[(-degrees).argsort(kind="stable")[:_MEMBERS_SHOWN]]
        shown = [format_name(graph.nodes[node]) for node in hubs]
        names = ("; " if any("," in name for name in shown) else ", ").join(shown)
        title = "background" if label < 0 else label
        yield f"{title:>10}{size:>11,}{density:>10}  {names}".rstrip()
