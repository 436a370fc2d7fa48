// From gcc 13 on, <iostream> leaves it to the library to set up std::cout, and refers to ios_base_library_init to say
// so. An older library does not, so a file that refers to the function gets this initialiser with it. The class is
// declared here because parsing <ios> would take longer than the rest of the link.
namespace std {

struct ios_base {
  struct Init {
    Init();
    ~Init();
  };
};

__attribute__((visibility("hidden"))) void ios_base_library_init() {}

}  // namespace std

static std::ios_base::Init streams __attribute__((init_priority(101)));
