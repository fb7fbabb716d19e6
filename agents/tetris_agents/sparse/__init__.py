"""Networks with sparse one-hot inputs, which the compiled agents share.

A *code* is the index of an input that is 1, and picks a row of the first layer's table. So that layer is a
sum of a few rows, as in an embedding bag, and a move updates it by the few codes that it changes.
"""
