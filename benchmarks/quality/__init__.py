"""The quality of topictide beside its peers, and the experiments of the two papers."""
