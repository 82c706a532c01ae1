import pytest

from refimpl.errors import InputError
from refimpl.files.masks.class_lines import Entry
from refimpl.files.masks.classes import read_classes


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "classes.csv").write_bytes(text.encode(encoding))
        return read_classes(tmp_path / "classes.csv")

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "sky,3\ncafé table,7",
        "3 sky\n7 café table\n",
        "# a comment\nsky: 3\rcafé table = 7",
        '\ufeffsep=;\r\nClasses 2027;;\r\nid;name;note\r\n3;sky;\r\n;;\r\n7;"café table";a, b\r\n',
        "Thing\tNumber\nsky\t3.0\ncafé table \t7.0\n",
    ],
)
def test_ids_however_they_are_saved(read, text):
    assert read(text) == [Entry("sky", 3, None), Entry("café table", 7, None)]


@pytest.mark.parametrize(
    "text",
    [
        "sky,70,130,180\nroad,1,2,3",
        "sky 70,130,180\nroad 1,2,3",
        "70 130 180\tsky\n1 2 3\troad",
        'name,colour\nsky,"(70, 130, 180)"\nroad,1,2,3',
        "sky,7.0E+01,1.3e2,180\nroad,1,2,3",
        "# label:color_rgb:parts:actions\nsky:70,130,180::\nroad:1,2,3:lane,kerb:\n",
        "note\tname\tb\tg\tr\tmore\n\tsky\t180\t130\t70\tx\nx\troad\t3\t2\t1\t\n",
        "#4682B4;sky\n#010203;road",
        "Blue,Green,Red,Name,Id,Hex\n180,130,70,sky,0,#4682b4\n3,2,1,road,1,#010203",
    ],
)
def test_colours_however_they_are_saved(read, text):
    assert read(text) == [Entry("sky", 0, (70, 130, 180)), Entry("road", 1, (1, 2, 3))]


@pytest.mark.parametrize(
    "text",
    [
        "sky\nroute 66\ndisc",
        "__ignore__\r\nsky\r\nroute 66\r\ndisc",
        "Name\nsky\nroute 66\ndisc",
        "sky, route 66, disc",
    ],
)
def test_plain_names_are_numbered_by_their_place(read, text):
    classes = [(entry.id, entry.name) for entry in read(text) if entry.is_class]
    assert classes == [(0, "sky"), (1, "route 66"), (2, "disc")]


def test_a_void_among_plain_names_keeps_its_place(read):
    assert [(e.id, e.is_class) for e in read("unlabeled\nsky")] == [(1, True), (0, False)]


def test_unlabelled_lines_take_no_id(read):
    entries = read("Void,0,0,0\ntype 2,9,9,9")
    assert [(e.name, e.id, e.is_class) for e in entries] == [
        ("type 2", 0, True),
        ("Void", None, False),
    ]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("sky,1\nroad", "line 2"),
        ("sky,1,2\nroad,3", "line 1"),
        ("sky,1,2,300", "line 1"),
        ("sky,1\nroad,1", "share 1"),
        ("sky,1\nroad,1,2,3", "same columns"),
        ("name,id", "0 classes"),
        ("sky,7O,130,180\nroad,1,2,3", "line 1"),
        ("road,1,2,3\nsky,seventy,130,180", "line 2"),
        ("road,1\nsky,blue,3", "line 2"),
        ("road 1\nsky 0x46 3", "line 2"),
        ("road,1\nsky,2.5", "line 2"),
        ("sky 1\nroad", "line 2"),
        ("name,id,r,g,b\nsky,0,1,,3", "line 2"),
        ('sky,1\n"road,2', "line 2"),
        ("".join(f"c{i},{i}\n" for i in range(256)), "256 classes"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_refused_with_the_cure(read, encoding):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read("café,1", encoding)
