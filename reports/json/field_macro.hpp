#pragma once

// The lists of fields define the report format, and the schema is generated from them. Released keys keep their names
// and meanings. List a new key with `added`, so that the schema does not require it of older files.
#define WARPBOUND_FIELD(name) field(#name, value.name)
