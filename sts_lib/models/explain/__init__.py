"""Why a pair has its score: the links and their costs, as data, as text and as HTML."""
