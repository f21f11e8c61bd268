"""Plays the naming game with ever more agents on `random`, and prints CPU and memory for each call."""

import resource
import subprocess
import sys
import tempfile
import time

ROUNDS = 20
PLAY = [
    {"ask": "{{ pair }}", "text": "Pick a name.", "choice": ["Q", "M"], "show": "words", "rotate": "each"}
    | {"order": "together", "save": "named"},
    {
        "set": {"score": "{{ score[seat] + (100 if named[pair[0]] == named[pair[1]] else -50) }}"},
        "for": "agent",
    },
]


def play(agents: int) -> None:
    import aschlab

    pairs = {"groups": {"of": "agent", "size": 2}, "as": "pair", "steps": PLAY}
    study = {
        "models": {"subject": "random"},
        "seats": {"agent": {"count": agents, "model": "subject", "view": {"last": 5}}},
        "steps": [{"set": {"score": 0}, "for": "agent"}, {"repeat": ROUNDS, "steps": [pairs]}],
    }
    with tempfile.TemporaryDirectory() as folder:
        loaded, start = aschlab.load(study), time.process_time()
        loaded.run(folder, report=False)
        print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def measured(agents: int) -> list[float]:
    return [*map(float, subprocess.check_output([sys.executable, __file__, str(agents)], text=True).split())]


if __name__ == "__main__" and sys.argv[1:]:
    play(int(sys.argv[1]))
elif __name__ == "__main__":
    _, least = measured(2)
    print("| Agents | Calls | CPU, s | CPU a call, ms | Peak memory, MB | Above 2 agents, kB a call |")
    print("|---|---|---|---|---|---|")
    for agents in (125, 250, 500, 1000):
        (seconds, memory), calls = measured(agents), agents * ROUNDS
        each = (memory - least) / calls * 1024
        cells = f"{seconds:.0f} | {seconds / calls * 1000:.1f} | {memory:.0f} | {each:.0f}"
        print(f"| {agents:,} | {calls:,} | {cells} |", flush=True)
