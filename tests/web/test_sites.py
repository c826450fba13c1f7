import pyarrow as pa
import pytest

from ghirbal.errors import GhirbalError
from ghirbal.web.sites import hosts, look_like_indexes, sites

ADDRESSES = [
    ("https://www.Example.com/a?b=c", "www.example.com", "example.com"),
    ("http://news.example.com.eg:8080/", "news.example.com.eg", "example.com.eg"),
    ("https://one.blogspot.com/2020/", "one.blogspot.com", "one.blogspot.com"),
    ("https://www.two.github.io", "www.two.github.io", "two.github.io"),
    ("https://blogspot.com", "blogspot.com", "blogspot.com"),
    ("example.org/page@home", "example.org", "example.org"),
    ("//user:secret@a.example.org./", "a.example.org", "example.org"),
    (" https://example.org?to=a@b.net", "example.org", "example.org"),
    ("https://www.مثال.مصر/", "www.xn--mgbh0fb.xn--wgbh1c", "xn--mgbh0fb.xn--wgbh1c"),
    ("https://XN--MGBH0FB.xn--wgbh1c/", "xn--mgbh0fb.xn--wgbh1c", "xn--mgbh0fb.xn--wgbh1c"),
    ("http://192.0.2.7/a", "192.0.2.7", "192.0.2.7"),
    ("http://[2001:db8::1]:80/a", "[2001:db8::1]", "[2001:db8::1]"),
    ("https://web.archive.org/web/2020id_/http://a.example.org/1", "a.example.org", "example.org"),
    ("https://web.archive.org/about", "web.archive.org", "archive.org"),
    ("<https://a.example.org/1>", "a.example.org", "example.org"),
    ('"https://a.example.org"', "a.example.org", "example.org"),
    ("\ufeff\u200ehttps://a.example.org/1", "a.example.org", "example.org"),
    ("https:\\/\\/a.example.org\\/1", "a.example.org", "example.org"),
    ("https%3A%2F%2Fa.example.org%2F1.html", "a.example.org", "example.org"),
    ("https://%D9%85%D8%AB%D8%A7%D9%84.com/1", "xn--mgbh0fb.com", "xn--mgbh0fb.com"),
    ("com,example)/news/1?a=b,c)", "example.com", "example.com"),
    ("eg,com,example,news:8080)/", "news.example.com.eg", "example.com.eg"),
    ("http://(com,blogspot,one,)/2020/", "one.blogspot.com", "one.blogspot.com"),
    ("7,2,0,192)/a", "192.0.2.7", "192.0.2.7"),
    ("news,sport", "", ""),
    ("/news/1.html", "", ""),
    ("../1.html", "", ""),
    ("file:///home/1.html", "", ""),
    ("unknown", "", ""),
    ("", "", ""),
    (None, "", ""),
]


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())]
)
def test_each_address_has_its_host_and_its_site(kind):
    addresses, *expected = zip(*ADDRESSES, strict=True)
    column = pa.chunked_array([pa.array(addresses[:5], kind), pa.array(addresses, kind).slice(5)])
    for found, names in zip([hosts(column), sites(column)], expected, strict=True):
        assert tuple(map(found.row, range(len(addresses)))) == names
        assert sorted(found.names) == sorted(set(names))


def test_a_column_with_no_addresses():
    assert sites(pa.nulls(2)).names == [""]
    assert len(sites(pa.chunked_array([], pa.string())).codes) == 0
    with pytest.raises(GhirbalError, match="must be text"):
        sites(pa.array([1]))


@pytest.mark.parametrize("site", ["https://example.org", "org,example)", "http://(org,example,)"])
def test_a_front_page_is_an_index_and_the_name_of_a_site_is_not(site):
    addresses = [f"{site}{path}" for path in ("/", "/ar", "/ar/index.php", "", "/story/1")]
    assert look_like_indexes(pa.array(addresses)).tolist() == [True, True, True, False, False]
