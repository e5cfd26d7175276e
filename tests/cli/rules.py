"""Tables from which MPI rules are made."""

import json


def claim(source, folder, winners):
    """A copy of the table in which these algorithms, by workload and size, are far ahead."""
    table = json.loads((source / "table.json").read_text())
    for entry in table["entries"]:
        entry["variants"] = [{"config": {"variant": "blocking"}, "seconds": 1}]
        for name in winners.get((entry["workload"], entry["problem"]["bytes"]), []):
            entry["variants"].append({"config": {"variant": "blocking", "algorithm": name}, "seconds": 0.1 * len(entry["variants"])})
    (folder / "table.json").write_text(json.dumps(table))
    return folder
