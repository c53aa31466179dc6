"""Reading an intention. Words that cannot be accounted for are refused."""
