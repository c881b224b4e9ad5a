"""Rodriguez and Spirling's Turing test: do people prefer a model's words to their own?"""
