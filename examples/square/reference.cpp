#include "square.hpp"

void reference(Element* y, int n, int work) { fill_answer(y, n, work); }
