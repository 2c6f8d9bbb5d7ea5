//! The formatter.

#[test]
fn the_canonical_style() {
    let table = [
        (
            "a=1\nlonger   =   2 # two\nb=3 // three\n\nc=4",
            "a      = 1\nlonger = 2 # two\nb      = 3 // three\n\nc = 4\n",
        ),
        (
            "a   \"b\"{\n\tx=[1,2,-3]\n      y={k=f (1 , g[0].h)}\nlist=[\n1,\n]\n}\n",
            "a \"b\" {\n  x = [1, 2, -3]\n  y = { k = f(1, g[0].h) }\n  list = [\n    1,\n  ]\n}\n",
        ),
        ("a=!b&&c>1?-1:x-1\n", "a = !b && c > 1 ? -1 : x-1\n"),
        ("a=[for k,v in[1]:\"${ v }  \"if k]\n", "a = [for k, v in [1] : \"${v}  \" if k]\n"),
        ("a {\nb=<<-E\n    x  =  1\n  E\n/* c\n d */\n}\n", "a {\n  b = <<-E\n    x  =  1\n  E\n  /* c\n d */\n}\n"),
        ("\u{feff}a=f([{\r\nb=1  \r\n}])\r\n", "\u{feff}a = f([{\r\n  b = 1\r\n}])\r\n"),
    ];
    table.into_iter().for_each(|(text, expected)| assert_eq!(xcl::format(text).unwrap(), expected));
}
