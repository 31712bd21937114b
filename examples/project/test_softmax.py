from softmax import Softmax

from hsgcheck.testing import parametrize_checks


@parametrize_checks(Softmax)
def test_softmax(check):
    check()
