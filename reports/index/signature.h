/* A failure's signature: what stays the same each time it occurs. */
#pragma once

#include <jansson.h>

struct signer;

struct signer *signer_new(void);
void signer_free(struct signer *signer);

/* A copy of a row's @failure without what differs between runs: folders, handles and the like. */
json_t *signature_of(struct signer *signer, const json_t *failure);
