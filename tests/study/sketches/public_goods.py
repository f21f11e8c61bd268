def earnings(gave, neighbors, so_far=None):
    """Tokens kept, plus a share of the tripled gift of oneself and of each neighbor."""
    share = {s: 3 * gave[s] / (len(neighbors[s]) + 1) for s in gave}
    return {
        s: (so_far or {}).get(s, 0) + 10 - gave[s] + sum(share[n] for n in [s, *neighbors[s]]) for s in gave
    }
