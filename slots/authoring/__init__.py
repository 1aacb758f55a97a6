"""Help for whoever writes a form: first guesses, advice, and the notation of lists and conditions."""
