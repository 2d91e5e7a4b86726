"""What leaves the course: feedback pages, the class report and grade sheets."""
