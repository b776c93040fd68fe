"""The features that generated programs combine. Each is a function from a random generator to a fragment."""

from features import headers, instances, language, layout, names, preprocessor
from features.fragment import Feature

# Any of these may be a reason for cukload to refuse a program, so a program has one or two.
DOUBTFUL: list[Feature] = [
    *layout.DOUBTFUL,
    *preprocessor.DOUBTFUL,
    *headers.DOUBTFUL,
    *names.DOUBTFUL,
    *instances.DOUBTFUL,
    *language.DOUBTFUL,
]
# These are ordinary C++, and come along with the others.
PLAIN: list[Feature] = [*layout.PLAIN, *preprocessor.PLAIN, *instances.PLAIN, *language.PLAIN]
FEATURES = {feature.__name__: feature for feature in (*DOUBTFUL, *PLAIN)}
