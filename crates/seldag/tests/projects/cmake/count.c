extern const int table[];
_Thread_local int calls;

int count(void) { return table[calls++]; }
