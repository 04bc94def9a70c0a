import bz2
import csv
import gzip
import lzma
from io import StringIO

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratecheck import io
from ratecheck.errors import InputError

pytestmark = pytest.mark.usefixtures("block_size")


def get_edge_set(graph):
    rows, columns = graph.adjacency.nonzero()
    return {frozenset((graph.nodes[u], graph.nodes[v])) for u, v in zip(rows, columns, strict=True)}


def parse_pairs(text):
    return {frozenset(pair.split("-")) for pair in text.split(",")}


PATH = "1 2\n2 3\n3 4\n"
RING = "".join(f"{node} {node % 12 + 1}\n" for node in range(1, 13))
PEOPLE = "José,Zoë\nZoë,Mary Ann\nMary Ann,Søren\nSøren,José\n"


@pytest.mark.parametrize(
    "content",
    [
        PATH,
        "1\t2\r\n2\t3\r\n3\t4",
        "1,2\r2,3\r3,4\r",
        "  1   2 \n  2\t 3\n\n  3   4\n\n",
        "% sym unweighted\n% 3 4 4\n1 2\n# halfway\n2 3 # a remark\n3 4\n",
        "# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t4\n",
        "\ufeffSource;Target;Weight\n1;2;0,5\n2;3;1,5\n3;4;2\n",
        "Id,Weight,Target,Source\n0,1,2,1\n1,1,3,2\n2,1,4,3\n",
        '"","a","b"\n"7",1,2\n"8",2,3\n"9",3,4\n',
        '"V1" "V2"\n"7" 1 2\n"8" 2 3\n"9" 3 4\n',
        '"from","to","weight"\n"3",1,2,5\n"1",2,3,5\n"2",3,4,5\n',
        '"source" "target"\n"1" "2" 0.5\n"2" "3" 1\n"3" "4" 2\n',
        "source target\n1 2 0.5\n2 3 1\n3 4 2\n",
        "My network,\n,\nfrom,to\n1,2\n,\n2,3\n3,4\n",
        "sep=;\nu;v\n1;2\n2;3\n3;4\n",
        "1 2 0,5 999\n2 3 1,5 999\n3 4 2,5 999\n",
        "1 2 {}\n2 3 {'weight': 2, 'kind': 'x'}\n3 4 {}\n",
        "1,2,,\n2,3,,\n3,4,,\n",
        "source,target,weight\n1,2,inf\n2,3,1\n3,4,1\n",
        "source,target\n1,2\n2,3\nsource,target\n3,4\n",
        PATH.encode("utf-16"),
        *(module.compress(PATH.encode()) for module in (bz2, lzma)),
        gzip.compress(PATH.encode(), mtime=0),
    ],
)
def test_edge_list_dialects_give_same_graph(write_file, content):
    graph = io.read_graph(write_file(content))
    assert (graph.nodes, get_edge_set(graph)) == (list("1234"), parse_pairs("1-2,2-3,3-4"))


@pytest.mark.parametrize("header", ["", "Source,Target\n", "character_1,character_2\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_non_ascii_names_are_preserved(write_file, header, encoding):
    graph = io.read_graph(write_file((header + PEOPLE).encode(encoding)))
    assert get_edge_set(graph) == parse_pairs("José-Zoë,Zoë-Mary Ann,Mary Ann-Søren,Søren-José")


def test_encoding_option_overrides_detected_code_page(write_file):
    path = write_file("Иван,Пётр\nПётр,Анна\n".encode("cp1251"))
    assert "--encoding" in io.read_graph(path).notes[0]
    assert "Пётр" in io.read_graph(path, dialect=io.Dialect(encoding="cp1251")).nodes


def test_numerically_equal_names_are_distinct_nodes(write_file):
    graph = io.read_graph(write_file(f"7 007\n1.10 1.1\n+7 7\n1e1 10\n{2**64} {2**64 + 1}\n"))
    assert get_edge_set(graph) == parse_pairs(f"7-007,1.10-1.1,+7-7,1e1-10,{2**64}-{2**64 + 1}")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("start,a\na,end\nstart,end\n", "start-a,a-end,start-end"),
        ("node1,node2\nnode3,node4\nnode4,node5\n", "node1-node2,node3-node4,node4-node5"),
        ("a,b,heavy\nb,c,1\nc,a,2\na,d,1\n", "a-b,b-c,c-a,a-d"),
        ("source,target,weight\nx,y,inf\nb,c,1\nc,a,2\n", "x-y,b-c,c-a"),
    ],
)
def test_first_edge_is_not_parsed_as_header(write_file, content, expected):
    assert get_edge_set(io.read_graph(write_file(content))) == parse_pairs(expected)


numbers = st.one_of(st.integers(0, 9), st.integers(0, 2**70)).map(str)
names = st.text("07.ab é,;\"'=\n漢", min_size=1, max_size=4).map(str.strip).filter(bool)


@given(arcs=st.lists(st.tuples(numbers, numbers), min_size=1), delimiter=st.sampled_from(" \t,;"))
def test_summary_counts_sum_to_arc_count(write_file, arcs, delimiter):
    path = write_file("".join(f"{u}{delimiter}{v}\n" for u, v in arcs))
    graph, reference = io.read_graph(path, dialect=io.Dialect(header=False)), nx.DiGraph(arcs)
    reference.remove_edges_from(list(nx.selfloop_edges(reference)))
    assert sorted(graph.nodes) == sorted(reference)
    assert get_edge_set(graph) == set(map(frozenset, reference.edges))
    assert graph.loops == sum(u == v for u, v in arcs)
    assert graph.duplicates == len(arcs) - graph.loops - len(reference.edges)
    assert graph.reciprocal == len(reference.edges) - graph.n_edges


@given(
    arcs=st.lists(st.tuples(names | numbers, names | numbers), min_size=1),
    delimiter=st.sampled_from("\t,;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_names_written_by_csv_module_round_trip(write_file, arcs, delimiter, quoting):
    text = StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("From", "To"), *arcs])
    graph = io.read_graph(write_file(text.getvalue()))
    assert set(graph.nodes) == {name for arc in arcs for name in arc}
    assert get_edge_set(graph) == {frozenset(arc) for arc in arcs if arc[0] != arc[1]}


def test_networkx_weight_attribute_is_detected(write_file):
    assert io.read_graph(write_file("1 2 {'weight': 2}\n")).weighted
    assert not io.read_graph(write_file("1 2 {}\n")).weighted


def test_summary_reports_dropped_and_merged_edges(write_file):
    assert io.read_graph(write_file("1 2 5\n1 2 5\n2 1 5\n3 3 5\n1 2 5\n")).summary == (
        "3 nodes, 1 edge: directions dropped (1 two-way pair), 2 duplicates merged, "
        "1 loop dropped, weights ignored"
    )


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("who,whom\n" + PEOPLE, "'who whom', as an edge"),
        ("Edges of May\n" + PATH.replace(" ", ","), "skipped line 1, 'Edges of May'"),
        (PATH + "4 NA\n", "'NA' is read as a node"),
        (PATH + "Grand total\n" + RING, "check 'Grand', 'total': read as nodes"),
        (PATH + "4.0 1\n", "'4' and '4.0' are different"),
        (PEOPLE + "josé,Zoë\n", "'José' and 'josé' are different"),
    ],
)
def test_probable_typo_produces_note(write_file, content, note):
    assert note in "; ".join(io.read_graph(write_file(content)).notes)


@pytest.mark.parametrize(
    ("content", "message", "options", "size"),
    [
        (PATH + "5\n", "line 4.*--lone-nodes", {"lone_nodes": True}, (5, 3)),
        (PATH + "4 5 6 7\n", "line 4.*--columns", {"columns": (1, 2)}, (5, 4)),
        ("id,a,b\n0,1,2\n1,2,3\n", "'id'.*--columns", {"columns": ("A", "b")}, (3, 2)),
        ("from to\n1 5 6\n2 6 7\n3 7 5\n", "one name short", {"columns": (2, 3)}, (3, 3)),
        ("a pp b\nb pp c\nc pp a\n", "--columns 1 3", {"columns": (1, 3)}, (3, 3)),
        ("1,a,b\n2,b,c\n3,c,a\n", "--columns 2 3", {"columns": (2, 3)}, (3, 3)),
        ("a b\n#c a\n", "line 2.*--comments", {"dialect": io.Dialect(comments="")}, (3, 2)),
        ("12 12\n" + RING, "line 1.*--skip 1", {"dialect": io.Dialect(skip=1)}, (12, 12)),
    ],
)
def test_ambiguity_error_names_resolving_option(write_file, content, message, options, size):
    with pytest.raises(InputError, match=message):
        io.read_graph(write_file(content))
    graph = io.read_graph(write_file(content), **options)
    assert (graph.n_nodes, graph.n_edges, graph.loops) == (*size, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no data"),
        ("# only this\n", "every line is a comment"),
        ("source,target\n", "a header but no data"),
        ('a,b\nb,"c\nc,d\n', "row 2: a quote is not closed"),
        ('{"nodes": [], "links": []}', "looks like JSON"),
        ("graph G {\n a -- b\n}", "looks like Graphviz"),
        (bytes(range(256)), "not a text file"),
        (gzip.compress(PATH.encode(), mtime=0)[:-9], "cannot be read"),
    ],
)
def test_unsupported_format_is_named_in_error(write_file, content, message):
    with pytest.raises(InputError, match=f"file.txt.*{message}"):
        io.read_graph(write_file(content))


@pytest.mark.parametrize("columns", [None, ("V1", "V2"), (2, 3)])
@pytest.mark.parametrize("quote", ['"', ""])
def test_unnamed_r_index_column_is_skipped(write_file, columns, quote):
    content = '"V1" "V2"\n"1" "Ida" "Kim"\n"2" "Kim" "Kai"\n"3" "Kai" "Dan"\n'.replace('"', quote)
    assert get_edge_set(io.read_graph(write_file(content), columns=columns)) == parse_pairs(
        "Ida-Kim,Kim-Kai,Kai-Dan"
    )


@pytest.mark.parametrize(
    ("content", "weighted"),
    [
        ("date,sender,recipient\n2024-10-02,a,b\n2024-10-03,b,c\n", False),
        (",source,target\n0,a,b\n1,b,c\n", False),
        ("weight,source,target\n4,a,b\n1,b,c\n", True),
        ("a b 2\nb c 3\n", True),
    ],
)
def test_non_numeric_column_is_not_weight(write_file, content, weighted):
    assert io.read_graph(write_file(content)).weighted == weighted
