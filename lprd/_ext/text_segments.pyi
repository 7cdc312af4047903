from lprd.recognition.negri.clues import Rules
from lprd.values import Picture

def text_clues(region: Picture, rules: Rules) -> tuple[int, float, float]: ...
