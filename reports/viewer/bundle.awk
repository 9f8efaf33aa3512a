# Joins the viewer's files into one classic script, since a page opened from file:// cannot import
# modules. Each file becomes a function whose result is its exports, so it must come after those
# that it imports. Styles and markup become default exports. Comments and indentation are dropped.
#
# It relies on the form that Prettier gives the code, and needs no Node.js.

function end_file() {
	if (name ~ /\.js$/)
		print "return {" exports "};\n})();"
	else if (name)
		print "`;"
}

BEGIN { print "(() => {\n\"use strict\";\nconst modules = {};" }

FNR == 1 {
	end_file()
	name = FILENAME
	sub(/.*\//, "./", name)
	exports = ""
	print "modules[\"" name "\"] = " (name ~ /\.js$/ ? "(() => {" : "String.raw`")
}

{
	sub(/^[ \t]+/, "")
	gsub(/\/\*\*[^*]*\*\/ ?/, "")
}

/^\/\*/ { in_comment = 1 }
in_comment { in_comment = $0 !~ /\*\/$/; next }
/^(\/\/|$)/ { next }

/^import / { sub(/^import/, "const"); in_import = 1 }
in_import && / from "/ { sub(/ from /, " = modules["); sub(/;$/, "];"); in_import = 0 }

/^export / {
	sub(/^export /, "")
	exported = $1 == "async" ? $3 : $2
	sub(/\(.*/, "", exported)
	exports = exports exported ","
}

{ print }

END { end_file(); print "})();" }
