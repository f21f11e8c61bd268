"""The model behind the pinned runs, as a function for the loopback server."""


def reply(request):
    """Follows its peers, except about metals."""
    if request.last.startswith("Is this in doubt?"):
        return "true" if "others" in request.last else "false"
    follows = "Participant" in request.text and "metal" not in request.text
    if request.last.endswith("Why?"):
        return "The others seemed sure." if follows else "I know this one."
    wrong_first = any(f"A. {word}" in request.last for word in ("Elm", "Gold", "Owl"))
    return f"Answer: {'A' if wrong_first == follows else 'B'}"


def player(request):
    """Plays Werewolf badly: some of its moves cannot be read."""
    if "letter" not in request.last:
        return "I suspect nobody.\nPlayer 1: It was me."
    return "AB"[request.body["seed"] % 2] if request.body["seed"] % 3 else "Hard to say."
