"""Arrays against NumPy's."""

import numpy as np
import pytest

import cspsolver as csp

DATA = np.arange(24).reshape(2, 3, 4) * 7 % 11


def fixed(model, name, values):
    array = model.int_array(name, np.shape(values), -20, 20)
    model.add(array == values)
    return array


@pytest.mark.parametrize(
    "work",
    [
        lambda a, i: a[1],
        lambda a, i: a[-1, ::-1, 1:3],
        lambda a, i: a[..., None, [3, 0]],
        lambda a, i: a[DATA > 5],
        lambda a, i: a.T.reshape(4, 6).diagonal(1),
        lambda a, i: a.sum(axis=1),
        lambda a, i: np.sum(a),
        lambda a, i: a.max(axis=(0, -1)) - a.min(),
        lambda a, i: (a > 0).all(axis=0) ^ ~(a > 9).any(axis=0),
        lambda a, i: DATA * a - a // 3 + np.int8(2) * abs(-a) % 4,
        lambda a, i: DATA[0] <= a,
        lambda a, i: a[0] @ DATA[1].T + DATA[0] @ a[1].T,
        lambda a, i: a[0, 0] * np.array([0.5, 0.25, 1, 2]),
        lambda a, i: DATA[0, 0] - i[1],
        lambda a, i: i[1] < DATA[0, 0],
        lambda a, i: a[i[0]],
        lambda a, i: a[0, i[1], i[2]],
        lambda a, i: a[:, i[1] - 1, 1:],
        lambda a, i: a[i[0], :, i[2]],
        lambda a, i: a[:, i],
        lambda a, i: a[:, np.arange(3), i],
        lambda a, i: a[[1, 0, 1], :, i],
    ],
)
def test_an_array_works_as_numpys_does(work):
    model, indices = csp.Model(), np.array([1, 2, 0])
    a, i = fixed(model, "a", DATA), fixed(model, "i", indices)
    expected = work(DATA, indices)
    model.add(work(a, i) == expected)
    assert model.solve()[work(a, i)] == expected.tolist()


def test_a_variable_looks_up_data():
    model, distance = csp.Model(), np.array([[0, 1, 9], [9, 0, 2], [4, 9, 0]])
    after = model.int_array("after", 3, 0, 2)
    model.add(csp.circuit(after))
    model.minimize(csp.Array(distance)[np.arange(3), after].sum())
    result = model.solve()
    assert (result.objective, result[after]) == (7, [1, 2, 0])
