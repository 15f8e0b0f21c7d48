include!("../main.in");
