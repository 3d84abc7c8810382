"""Print the strongest edges of books with their best sentences, to be judged by reading.

python benchmarks/strongest_edges.py out/*/network.gexf
"""

import argparse

import networkx as nx


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+")
    parser.add_argument("--sentences", type=int, default=3)
    args = parser.parse_args()
    for path in args.graphs:
        print(f"\n{path}")
        edges = nx.read_gexf(path).edges(data=True)
        ranked = sorted(edges, key=lambda edge: -edge[2]["weight"] * edge[2]["confidence"])
        for rank, (head, tail, edge) in enumerate(ranked[:20], 1):
            print(f"{rank:2} {head} {edge['relation']} {tail} ({edge['count']} statements)")
            for sentence in edge["evidence"].split(" ‖ ")[: args.sentences]:
                print(f"     {sentence}")


if __name__ == "__main__":
    main()
