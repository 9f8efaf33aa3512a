/* A demangled C++ name as a tree, of which any choice of nodes can be written back as a name. */
#pragma once

#include "base/sink.h"

/* How much a node says about what the code does. A shorter name keeps the higher ones. */
enum cxx_weight {
	CXX_NOISE,   /* return types, namespaces, parameters, the wrappers of a lambda */
	CXX_DETAIL,  /* most template arguments */
	CXX_SHAPE,   /* a launch shape or a size, after the name */
	CXX_FUNCTOR, /* the template argument that says what a generic kernel does */
	CXX_CORE,    /* the function, and its class */
};

struct cxx_node {
	enum cxx_kind {
		CXX_ITEM,   /* the whole name, an argument or a parameter: words and lambdas */
		CXX_WORD,   /* has lists */
		CXX_LAMBDA, /* its text is its number */
		CXX_LIST,   /* has items; its text is its opening bracket */
		CXX_SUFFIX, /* what a tracer put after the name, in square brackets */
	} kind;
	struct text text;
	bool follows_scope; /* "::" came before it */
	bool is_shown;
	enum cxx_weight weight;
	uint32_t parent;
	uint32_t end; /* the index after its last descendant */
};

/* Each node comes before its descendants. The texts point into the name that was parsed. */
typedef VEC(struct cxx_node) cxx_name;

/* The tree of @string; an empty one if that is no C++ name. */
cxx_name cxx_name_parse(const char *string);

/* Shows just the nodes of at least weight @least whose ancestors are such too. */
void cxx_name_keep(cxx_name *name, enum cxx_weight least);
/* Shows node @index too, with whatever it cannot be read without. */
void cxx_name_reveal(cxx_name *name, uint32_t index);

void cxx_name_write(struct sink *out, const cxx_name *name);
