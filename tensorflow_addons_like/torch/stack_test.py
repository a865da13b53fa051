import io
import subprocess
import sys

import pytest
import torch
from absl.testing import absltest

import tensorflow_addons_like.torch  # noqa: F401
from tensorflow_addons_like import library_path

pytestmark = pytest.mark.filterwarnings("ignore:`torch.jit")

Stack = torch.classes.tfal.Stack


def doubled(stack: torch.classes.tfal.Stack) -> torch.classes.tfal.Stack:
    result = torch.classes.tfal.Stack(["bottom"])
    result.merge(stack)
    result.merge(stack.clone())
    return result


class Popper(torch.nn.Module):
    def __init__(self, items):
        super().__init__()
        self.stack = Stack(items)

    def forward(self) -> str:
        return self.stack.pop()


class StackTest(absltest.TestCase):
    def assert_pops(self, pop, expected):
        self.assertEqual([pop() for _ in expected], expected)
        with self.assertRaisesRegex((IndexError, RuntimeError), "empty stack"):
            pop()

    def test_push_and_top(self):
        stack = Stack(["foo"])
        stack.push("港 é")
        self.assertEqual(stack.top(), "港 é")
        self.assert_pops(stack.pop, ["港 é", "foo"])

    def test_merge_with_a_clone(self):
        stack = Stack(["foo", "bar"])
        clone = stack.clone()
        stack.merge(clone)
        self.assert_pops(stack.pop, ["bar", "foo", "bar", "foo"])
        self.assert_pops(clone.pop, ["bar", "foo"])

    def test_merge_with_itself(self):
        stack = Stack(["foo", "bar"])
        stack.merge(stack)
        self.assert_pops(stack.pop, ["bar", "foo", "bar", "foo"])

    def test_empty(self):
        for method in (Stack([]).pop, Stack([]).top):
            with self.assertRaisesRegex(IndexError, "empty stack"):
                method()

    def test_merge_refuses_what_is_no_stack(self):
        for other in (None, ["foo"]):
            with self.assertRaises(RuntimeError):
                Stack([]).merge(other)

    def test_argument_local_and_result_of_a_scripted_function(self):
        result = torch.jit.script(doubled)(Stack(["a", "b"]))
        self.assert_pops(result.pop, ["b", "a", "b", "a", "bottom"])

    def test_attribute_is_saved_with_its_contents(self):
        for items in ([], ["a", "", "港"]):
            saved = io.BytesIO()
            torch.jit.save(torch.jit.script(Popper(items)), saved)
            saved.seek(0)
            self.assert_pops(torch.jit.load(saved), items[::-1])

    def test_plain_load(self):
        script = f"""
import torch
torch.classes.load_library({library_path("stack")!r})
print(torch.classes.tfal.Stack(["foo", "bar"]).pop())
"""
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertEqual(output, "bar\n")
