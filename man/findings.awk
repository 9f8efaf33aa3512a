# Reads findings.def and then the manual page, and writes the page with @FINDINGS@ and @VERSION@ filled in.

function roff(text) {
	gsub(/\\"/, "\\(dq", text)
	gsub(/-/, "\\-", text)
	return text
}

FNR == NR && /^FINDING\(/ {
	split($0, parts, /[", ]+/)
	findings = findings ".TP\n.BR " roff(parts[2]) " \" (" tolower(parts[3]) ")\"\n"
	next
}

FNR == NR && /^\t"/ {
	sub(/^\t"/, "")
	sub(/ *"[,)]?$/, "")
	findings = findings "\\&" roff($0) "\n"
}

FNR == NR { next }

$0 == "@FINDINGS@" {
	printf "%s", findings
	next
}

{
	sub(/@VERSION@/, version)
	print
}
