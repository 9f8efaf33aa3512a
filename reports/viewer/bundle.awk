# Joins the viewer's files into one classic script, since a page opened from file:// cannot import
# modules. Each file becomes a function whose result is its exports, so it must come after those
# that it imports. Styles and markup become default exports. Comments and most spaces are dropped.
#
# It relies on the form that Prettier gives the code, and needs no Node.js.

function end_file() {
	if (name ~ /\.js$/)
		print "return {" exports "};\n})();"
	else if (name)
		print "`;"
}

# Drops the spaces around punctuation, up to the line's first string, pattern or comment.
function squeeze(line,    code, done, marks) {
	code = match(line, /["'`\/]/) ? substr(line, 1, RSTART - 1) : line
	line = substr(line, length(code) + 1)
	while (match(code, / ?[=<>(){},;:?&|*%]+ ?/)) {
		marks = substr(code, RSTART, RLENGTH)
		done = done substr(code, 1, RSTART - 1)
		code = substr(code, RSTART + RLENGTH)
		gsub(/ /, "", marks)
		done = done marks
	}
	return done code line (line == "" && code == "" ? "" : "\n")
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

{ printf "%s", name ~ /\.js$/ ? squeeze($0) : $0 (name ~ /\.css$/ && /[;{}]$/ ? "" : "\n") }

END { end_file(); print "})();" }
