def points(answer, right):
    return 10 if answer == right else 0
