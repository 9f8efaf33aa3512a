/* Files that the build puts into the program. */
#pragma once

/* Declares @name as the bytes of a file in the build or the source tree, with a NUL after them. */
#define EMBED(name, path)                                                           \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name \
		":\n.incbin \"" path "\"\n.byte 0\n.popsection");                   \
	extern const char(name)[]
