"""A table as people save it gives the clean table's auctions, or a message that names the cause."""

from datetime import date
from decimal import Decimal
from zipfile import ZipFile

import openpyxl
import pytest
from xlsxwriter import Workbook

from paybid.experiments.replay.auctions import Layout, read_auctions
from paybid.spec import InvalidInput

CLEAN = "lot id,price,kg,note\n10,1200.5,3,a\n9,7.25,1000,b\n9,7.25,1000,b\n"
RIVALS = [[(Decimal("7.25"), 1000)] * 2, [(Decimal("1200.5"), 3)]]
SEMICOLONS = CLEAN.replace(",", ";")
DEFAULTS = {"auction": ["lot id"], "price": "price", "quantity": "kg", "values": ["9"]}


@pytest.fixture
def read(tmp_path):
    def read(content, **layout):
        """`content` is a CSV file's text or bytes, or a workbook's rows by sheet."""
        path = tmp_path / ("bids.xlsx" if isinstance(content, dict) else "bids [1].csv")
        if isinstance(content, dict):
            with Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
                for name, rows in content.items():
                    sheet = book.add_worksheet(name)
                    for place, row in enumerate(rows):
                        sheet.write_row(place, 1, row)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_auctions([path], Layout(**DEFAULTS | {"supply": "5"} | layout))[0]

    return read


def rivals(auctions):
    return [auction.rivals for auction in auctions]


SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1000", "1.000"),
    "thousands commas": CLEAN.replace("1000", '"1,000"'),
    "thousands apostrophes": CLEAN.replace("1200", "1'200"),
    "exponents": CLEAN.replace("1000", "1.0E+03"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Bids, by price, 2024, final, checked\n\n" + SEMICOLONS,
    "letter case": CLEAN.upper().replace("LOT ID", " Lot_Id "),
    "wrapped header": CLEAN.replace("lot id", '"lot\nid"'),
    "repeated unused name": CLEAN.replace("\n", ",note\n"),
    "separator after each bid": CLEAN.replace("a\n", "a,\n").replace("b\n", "b,\n"),
    "spaces and quotes": CLEAN.replace(",b", ', "b, ""or"" c"'),
    "inches between tabs": CLEAN.replace(",", "\t").replace("\ta", '\t5" pipe'),
    "inches twice": CLEAN.replace(",b", ',5" pipe'),
    "per cent": CLEAN.replace(".5,", ".5%,").replace(".25,", ".25 %,"),
    "currency": CLEAN.replace("1200", "$1200").replace("7.25", "$ 7.25"),
    "float residue": CLEAN.replace("7.25", "7.249999999999986").replace(
        ",3,", ",3.00000000000001,"
    ),
    "key saved as a float": CLEAN.replace("\n9,", "\n9.0,", 1),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_reads_as_the_clean_file(read, form):
    assert rivals(read(SAVED[form])) == RIVALS


REFUSED = {
    "line 5 is cut off": CLEAN + "9,7.25,10",
    "line 5 has an unquoted separator": CLEAN + "9,7,25,10,\n",
    "line 5: a quotation mark": CLEAN + '9,"7.25,10,c\n9,1,1,c\n',
    "line 9: column 'price' holds 'n/a'": "Title\n\n" + CLEAN + '9,1,1,"a\nb"\n9,n/a,1,c\n',
    "line 5: column 'price' holds 'NaN'": CLEAN + "9,NaN,1,c\n",
    "line 5: column 'price' holds '1e999999'": CLEAN + "9,1e999999,1,c\n",
    "line 5: column 'kg' is empty": CLEAN + "9,1,,c\n",
    "line 5: column 'kg' holds '-1'": CLEAN + "9,1,-1,c\n",
    "line 5: column 'lot id' is empty": CLEAN + ",1,1,c\n",
    "line 5: column 'lot id' holds '#REF!'": CLEAN + "#REF!,1,1,c\n",
    "line 3: .* a row of totals": "lot id,price,kg\nMay I,1,3\nGrand Total,1,3\n",
    "line 5: .* '7,5', .* decimal mark '.'": SEMICOLONS + "9;7,5;1;c\n",
    "line 2: .* '1.200', .* --decimal": "lot id;price;kg\n1;1.200;3\n",
    "'price'; the columns are 'lot id', 'cost', 'kg', 'note'": CLEAN.replace("price", "cost"),
    "2 different columns are named 'kg'": CLEAN.replace("note", "kg"),
    "line 3: .* --text-order": "lot id;price;kg\n5. März 2024;1;3\n2. Mai 2024;1;3\n",
    "line 3: .* '0.04', .* unlike line 2": "lot id,price,kg\n1,4.125%,3\n1,0.04,3\n",
    "line 3: .* '€4', .* unlike line 2": "lot id,price,kg\n1,$4,3\n1,€4,3\n",
    "line 2: a quotation mark": CLEAN.replace(",a", ',"a'),
    "no bids": "lot id,price,kg\n",
    "is empty": "",
    "--encoding": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_faulty_file_is_refused_with_its_cause(read, message):
    with pytest.raises(InvalidInput, match=message):
        read(REFUSED[message])


def test_the_options_that_messages_name_settle_the_doubt(read):
    assert rivals(read(CLEAN.encode("utf-16"), encoding="utf-16")) == RIVALS
    doubtful = "lot id;price;kg\n1;1.200;3\n"
    assert rivals(read(doubtful, decimal=",")) == [[(1200, 3)]]
    assert rivals(read(doubtful, decimal=".")) == [[(Decimal("1.2"), 3)]]


def keyed(keys):
    return "lot id;price;kg\n" + "".join(f"{key};1;1\n" for key in keys)


@pytest.mark.parametrize(
    "keys",
    [
        ["-2", "9", "9.5", "10"],
        ["2023-12-31", "2024-01-02 09:00", "2024-01-02T09:30:00-02:00", "2024-01-02T12:00Z"],
        ["03.01.2024", "02.02.2024", "01.03.2024"],
        ["31/12/2023", "02/01/2024", "01/02/2024"],
        ["12/31/2023 11:00 PM", "1/2/2024 9:00 AM", "1/2/2024 1:00 PM"],
        ["5 December 2023", "4 Jan 2024", "3-Feb-2024"],
        ["Dec-23", "Jan-24", "Feb-24"],
        ["11.2023", "02.2024"],
    ],
)
def test_auctions_run_in_the_order_of_their_keys(read, keys):
    assert [auction.name for auction in read(keyed(reversed(keys)))] == keys


def names(auctions):
    return [auction.name for auction in auctions]


@pytest.mark.parametrize(
    "keys",
    [
        ["24.1", "24.2", "24.10"],
        ["3", "3a", "4", "10"],
        ["Week 9", "week 10"],
        ["Market", "Marmot"],
        ["Jan", "Feb", "March"],
    ],
)
def test_text_keys_need_no_option_where_sorting_agrees_with_the_file(read, keys):
    assert names(read(keyed(keys))) == keys
    assert names(read(keyed(reversed(keys)), text_order="sorted")) == keys


@pytest.mark.parametrize(
    "keys",
    [
        ["Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024"],
        ["KW52/23", "KW1/24"],
        ["Spring 2024", "Autumn 2024"],
        ["Nov", "Dec", "Jan"],
        ["Dec 30", "Dec 31", "Jan 01"],
    ],
)
def test_text_keys_that_sort_otherwise_than_the_file_need_an_order(read, keys):
    for layout in ({}, {"order": "lot id"}):
        with pytest.raises(InvalidInput, match="--text-order"):
            read(keyed(keys), **layout)
        assert names(read(keyed(keys), text_order="file", **layout)) == keys
        assert names(read(keyed(reversed(keys)), text_order="reversed", **layout)) == keys


def test_text_orders_only_the_auctions_that_earlier_columns_leave_tied(read):
    table = "year,q,price,kg\n2024,Q1,1,1\n2023,Q3,1,1\n2023,Q4,1,1\n"
    assert names(read(table, auction=["year", "q"])) == ["2023 / Q3", "2023 / Q4", "2024 / Q1"]


def test_a_quoted_cell_is_read_as_written(read):
    assert names(read('lot id,price,kg\n"a, ""b""",1,1\n')) == ['a, "b"']


def test_residue_around_zero_is_zero(read):
    assert rivals(read("lot id,price,kg\n1,2,-1.7763568394002505e-15\n")) == [[(2, 0)]]


@pytest.mark.parametrize("name", ["bids.zip", "bids.ods", "bids.xls", "bids.csv.gz", "bids.xlsx"])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_another_format_is_not_blamed_on_its_encoding(tmp_path, name, encoding):
    path = tmp_path / name
    path.write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    if path.suffix in (".zip", ".ods"):
        with ZipFile(path, "w") as archive:
            archive.writestr("bids.csv", CLEAN)
    with pytest.raises(InvalidInput, match="save it as") as refusal:
        read_auctions([path], Layout(**DEFAULTS, supply="5", encoding=encoding))
    assert "--encoding" not in str(refusal.value)


def test_dates_that_order_two_ways_need_a_format(read):
    table = keyed(["01/02/2024", "02/01/2024"])
    with pytest.raises(InvalidInput, match=r"line 2: .* ambiguous: give --date-format"):
        read(table)
    assert read(table, date_format="%d/%m/%Y")[0].name == "02/01/2024"
    assert read(table, date_format="%m/%d/%Y")[0].name == "01/02/2024"


PRODUCTS = """lot id,product,who,price,kg,got,worth,held
1,Up,us,5,4,4,8,2024-03-01
1,up,them,4,4,2,8,2024-03-01
1,down,them,3,1,1,7,2024-02-01
2,up,us,6,3,0,9,2024-01-01
"""


def test_our_own_bids_leave_the_rivals_but_not_the_supply(read):
    layout = {"where": [("product", "UP")], "exclude": [("who", "us")], "values": ["worth", "2"]}
    first, second = read(PRODUCTS, supply=None, awarded="got", **layout)
    assert first[:4] == ("1", 6, (8, 2), [(4, 4)])
    assert second[:4] == ("2", 0, (9, 2), [])


def test_several_columns_name_an_auction_and_another_orders_them(read):
    auctions = read(PRODUCTS, auction=["lot id", "product"], order="held")
    assert [auction.name for auction in auctions] == ["2 / up", "1 / down", "1 / Up"]


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"supply": "worth"}, "line 4: column 'worth' holds '7', unlike line 3"),
        ({"order": "held"}, "line 4: column 'held'"),
        ({"where": [("product", "left")]}, "only 'Up', 'up', 'down'"),
        ({"exclude": [("who", "we")]}, "no row has 'we'"),
        ({"supply": None}, "give --supply"),
        ({"supply": "-1"}, "at least 0"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(read, layout, message):
    with pytest.raises(InvalidInput, match=message):
        read(PRODUCTS, **layout)


SHEET = [[], ["Bids"], [], ["Lot ID", "Price", "kg"]]


@pytest.mark.parametrize("price", ["0.29", "1.234", "123456789.07", "10.00000000001", "1e-11"])
def test_a_spreadsheet_number_is_read_as_shown(read, price):
    rows = [[date(2024, 2, 1), float(price), 3], [], [date(2024, 1, 2), 0.1 + 0.2, "4"]]
    auctions = read({"Notes": [["none"]], "Empty": [], "Bids": SHEET + rows})
    assert rivals(auctions) == [[(Decimal("0.3"), 4)], [(Decimal(price), 3)]]


def test_a_faulty_workbook_is_refused_with_its_cause(read):
    with pytest.raises(InvalidInput, match="line 6: column 'price' holds 'x'"):
        read({"Bids": [*SHEET, [1, 2, 3], [1, "x", 3]]})
    with pytest.raises(InvalidInput, match="--decimal"):
        read({"Bids": [*SHEET, [1, "1.234", 3]]})
    with pytest.raises(InvalidInput, match="is empty"):
        read({"Bids": []})
    two = {"May": [*SHEET, [1, 2, 3]], "June": [*SHEET, [1, 4, 5]]}
    with pytest.raises(InvalidInput, match="--sheet"):
        read(two)
    assert rivals(read(two, sheet="june")) == [[(4, 5)]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(edit, **layout):
        """One bid of 3 at 2, and whatever `edit` does to its workbook and to two sheets."""
        with Workbook(tmp_path / "bids.xlsx") as book:
            other, bids = book.add_worksheet("Other"), book.add_worksheet("Bids")
            bids.write_row(0, 0, ["lot id", "price", "kg", "note"])
            bids.write_row(1, 0, [1, 2, 3])
            edit(book, {"Other": other, "Bids": bids})
        layout = Layout(**DEFAULTS, supply="5", **layout)
        return rivals(read_auctions([tmp_path / "bids.xlsx"], layout)[0])

    return workbook


@pytest.mark.parametrize("mode", ["auto", "manual"])
@pytest.mark.parametrize("cell", ["A2", "B2", "C2"])
def test_a_formula_that_was_never_calculated_is_refused(workbook, cell, mode):
    def edit(book, sheets):
        book.set_calc_mode(mode)
        sheets["Bids"].write_formula(cell, "=50+3")

    with pytest.raises(InvalidInput, match=r"line 2: .* never calculated"):
        workbook(edit)


def test_a_formula_saved_with_no_result_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in (["lot id", "price", "kg"], [1, 2, 3], ["=A2", "=B2", "=C2"]):
        book.active.append(row)
    book.save(tmp_path / "bids.xlsx")
    with pytest.raises(InvalidInput, match=r"line 3: .* never calculated"):
        read_auctions([tmp_path / "bids.xlsx"], Layout(**DEFAULTS, supply="5"))


def test_a_calculated_formula_gives_its_result_even_of_zero(workbook):
    def edit(book, sheets):
        book.calc_on_load = False  # As a spreadsheet program saves it.
        sheets["Bids"].write_formula("B2", "=50+3", None, 53)
        sheets["Bids"].write_formula("C2", "=3-3", None, 0)

    assert workbook(edit) == [[(53, 0)]]


@pytest.mark.parametrize("sheet", ["Other", "Bids"])
def test_cells_outside_the_named_columns_do_no_harm(workbook, sheet):
    def edit(book, sheets):
        sheets[sheet].write_formula("D2", "=1+1")
        # XlsxWriter has no way to write this error as a cell's result.
        sheets[sheet].write_formula("E2", "=A:A", None, "#N/A")
        write = sheets[sheet]._xml_formula_element
        sheets[sheet]._xml_formula_element = lambda formula, result, attributes: write(
            formula, "#SPILL!" if result == "#N/A" else result, attributes
        )
        sheets[sheet].write("XFD1048576", "stray")

    assert workbook(edit) == [[(2, 3)]]


def test_a_percentage_in_a_workbook_is_read_as_shown(workbook):
    def shown_as(number_format, number):
        return lambda book, sheets: sheets["Bids"].write(
            "B2", number, book.add_format({"num_format": number_format})
        )

    assert workbook(shown_as("0.000%", 0.04125)) == [[(Decimal("4.125"), 3)]]
    assert workbook(shown_as('0.000"%"', 4.125)) == [[(Decimal("4.125"), 3)]]
