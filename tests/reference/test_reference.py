"""Checks the reference against figures from outside it."""

import os
import subprocess
import sys
import unittest

from filters import Filter
from hashing import Hasher, siphash
from kinds import FormatError, Geometry, salt


class Reference(unittest.TestCase):
    def test_siphash_2_4_gives_the_example_of_its_paper(self):
        k0, k1 = 0x0706050403020100, 0x0F0E0D0C0B0A0908
        self.assertEqual(siphash(k0, k1, bytes(range(15)), 2, 4), 0xA129CA6149BE45E5)

    def test_siphash_1_3_agrees_with_pythons_own(self):
        self.assertEqual(sys.hash_info.algorithm, "siphash13", "needs CPython 3.11 or later")
        script = "for n in range(1, 40): print(hash(bytes(range(n))) % 2**64)"
        keyless = os.environ | {"PYTHONHASHSEED": "0"}
        printed = subprocess.check_output([sys.executable, "-c", script], env=keyless)
        ours = [siphash(0, 0, bytes(range(n))) for n in range(1, 40)]
        self.assertEqual([int(line) for line in printed.split()], ours)

    def test_salts_are_those_of_the_format(self):
        self.assertEqual([salt(0), salt(1), salt(15)], [0xE220A839, 0x6E789E6B, 0x84BB3F97])

    def test_damaged_files_are_refused(self):
        file = Filter(Geometry("classic", 100, 3), Hasher(), b"note").to_bytes()
        damaged = [file[:size] for size in range(len(file))]
        for bit in range(8 * len(file)):
            number = int.from_bytes(file, "little") ^ 1 << bit
            damaged.append(number.to_bytes(len(file), "little"))
        for data in damaged:
            self.assertRaises(FormatError, Filter.from_bytes, data)
