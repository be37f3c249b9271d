"""A rival: prints the orders in a workbook as CSV, with python-calamine."""

import csv
import sys

from python_calamine import CalamineWorkbook

rows = CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0).iter_rows()
next(rows)
csv.writer(sys.stdout).writerows((int(key), day, customer, int(quantity), price, paid)
                                 for key, day, customer, quantity, price, paid in rows)
