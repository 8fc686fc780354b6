CFLAGS = -O2 -fPIC
CXXFLAGS = -O2 -fPIC

program: main.o count.o fail.o table.o
	$(CXX) $(LDFLAGS) $^ -o $@
