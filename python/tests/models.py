import cspsolver as csp


def queens(n):
    model = csp.Model()
    q = model.int_array("q", n, 0, n - 1)
    model.add([csp.all_different(q), csp.all_different(q + range(n)), csp.all_different(q - range(n))])
    return model, q
