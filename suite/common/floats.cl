// `floats` is a vector of vector_width floats, which needs only a float's alignment in memory.
#define JOIN_TOKENS(first, second) first##second
#define JOIN(first, second) JOIN_TOKENS(first, second)

#if vector_width == 1
typedef float floats;
#define load_floats(from) (*(from))
#define store_floats(value, to) (*(to) = (value))
#else
typedef JOIN(float, vector_width) floats;
#define load_floats(from) JOIN(vload, vector_width)(0, from)
#define store_floats(value, to) JOIN(vstore, vector_width)(value, 0, to)
#endif
