# An id alone brings in a built-in scenario.
id: approval-turn-tool-followthrough
