"""The desk's pages. Each reads its request, calls one function of the desk and shows the result."""
